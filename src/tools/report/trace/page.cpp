#include <fmt/core.h>

#include "tools/report/page.h"
#include "tools/report/text.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

std::string marked(const std::string& text, bool isFault) {
  return isFault ? "<span class=\"fault\">" + escapeHtml(text) + "</span>" : escapeHtml(text);
}

std::string htmlCell(const std::vector<Phrase>& phrases) {
  std::string html;
  for (const Phrase& phrase : phrases) html += (html.empty() ? "" : ", ") + marked(phrase.text, phrase.isFault);
  return "<td>" + html + "</td>";
}

std::string htmlTable(const LaunchView& launch) {
  std::string html =
      "<div class=\"rows\"><table><tr><th>block</th><th>thread</th><th>index</th><th>read</th><th>wrote</th></tr>\n";
  for (uint32_t number = 0; number < launch.threads.size(); ++number) {
    const ThreadView& thread = launch.threads[number];
    html += launch.blockOf(number + 1) != launch.blockOf(number) ? "<tr class=\"last\">" : "<tr>";
    for (const Triple& triple : {thread.block, thread.thread, thread.index})
      html += htmlCell({{launch.coordinates(triple)}});
    html += thread.accesses.empty() ? R"(<td colspan="2" class="idle">)" + escapeHtml(thread.idleness) + "</td>"
                                    : htmlCell(phrasesOf(thread, false)) + htmlCell(phrasesOf(thread, true));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

}  // namespace

Result<std::string> toHtml(std::span<const LaunchView> launches) {
  std::string body;
  for (const LaunchView& launch : launches) {
    body += fmt::format("<div class=\"heddle-trace\">\n<p>Kernel <b>{}</b>: {}</p>\n{}\n", escapeHtml(launch.kernel),
                        launch.shape, toPicture(launch));
    for (const Note& note : launch.notes) body += "<p>" + marked(note.text, note.isFault) + "</p>\n";
    body += (launch.threads.empty() ? "" : htmlTable(launch)) + "</div>\n";
  }
  if (launches.empty()) body += "<p class=\"heddle-trace\">No kernel was launched.</p>\n";
  return fillPage("trace", {{"launches", body}});
}

}  // namespace heddle::report::trace
