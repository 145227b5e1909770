#include <fmt/core.h>

#include "tools/report/text.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

/// Every rule names the class, and text takes its colour from outside, so that a notebook can show the body inline.
constexpr std::string_view kTraceStyle = R"(<style>
.heddle-trace { font: 14px/1.5 sans-serif; margin: 0 0 1.2em; }
.heddle-trace p { margin: .4em 0 !important; }
.heddle-trace svg { display: block; max-width: 100%; border: 1px solid #8886; border-radius: 6px; }
.heddle-trace .rows { max-height: 26em; overflow: auto; width: fit-content; max-width: 100%; }
.heddle-trace table { border-collapse: collapse; margin: .4em 0 !important; font: 13px monospace; table-layout: auto; }
.heddle-trace th, .heddle-trace td { text-align: left !important; padding: 3px 14px 3px 6px; max-width: none; }
.heddle-trace th, .heddle-trace .last td { border-bottom: 1px solid #8888; }
.heddle-trace .idle { font-style: italic; opacity: .8; }
.heddle-trace .fault { color: #8b0f19; background: #fde3e3; padding: 1px 3px; border-radius: 3px; }
</style>
)";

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

std::string toHtml(std::span<const LaunchView> launches) {
  std::string body(kTraceStyle);
  for (const LaunchView& launch : launches) {
    body += fmt::format("<div class=\"heddle-trace\">\n<p>Kernel <b>{}</b>: {}</p>\n{}\n", escapeHtml(launch.kernel),
                        launch.shape, toPicture(launch));
    for (const Note& note : launch.notes) body += "<p>" + marked(note.text, note.isFault) + "</p>\n";
    body += (launch.threads.empty() ? "" : htmlTable(launch)) + "</div>\n";
  }
  if (launches.empty()) body += "<p class=\"heddle-trace\">No kernel was launched.</p>\n";
  return "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\"><meta name=\"color-scheme\" "
         "content=\"light dark\"><title>heddle trace</title></head>\n<body>\n" +
         body + "</body>\n</html>\n";
}

}  // namespace heddle::report::trace
