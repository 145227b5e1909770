#include <fmt/core.h>

#include "tools/report/page.h"
#include "tools/report/text.h"
#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

std::string marked(const std::string& text, bool isFault) {
  return isFault ? "<span class=\"fault\">" + escapeHtml(text) + "</span>" : escapeHtml(text);
}

std::string htmlList(const std::vector<Phrase>& phrases) {
  std::string html;
  for (const Phrase& phrase : phrases) html += (html.empty() ? "" : ", ") + marked(phrase.text, phrase.isFault);
  return html;
}

/// A long list opens at a click.
std::string htmlCell(const std::vector<Phrase>& phrases) {
  const std::vector<Phrase> brief = shortened(phrases);
  if (brief.size() == phrases.size()) return "<td>" + htmlList(phrases) + "</td>";
  return "<td><details><summary>" + htmlList(brief) + "</summary>" + htmlList(phrases) + "</details></td>";
}

std::string htmlRows(const LaunchView& launch, const Round& round) {
  std::string html = round.title.empty() ? "" : R"(<tr><th colspan="5" class="round">)" + round.title + "</th></tr>\n";
  for (size_t at = 0; at < round.turns.size(); ++at) {
    const Turn& turn = round.turns[at];
    const ThreadView& thread = launch.threads[turn.thread];
    const bool isLast =
        at + 1 == round.turns.size() || launch.threads[round.turns[at + 1].thread].block != thread.block;
    html += isLast ? "<tr class=\"last\">" : "<tr>";
    for (const Triple& triple : {thread.block, thread.thread, thread.index})
      html += htmlCell({{launch.coordinates(triple)}});
    html += thread.accesses.empty() ? R"(<td colspan="2" class="idle">)" + escapeHtml(thread.idleness) + "</td>"
                                    : htmlCell(phrasesOf(turn, false)) + htmlCell(phrasesOf(turn, true));
    html += "</tr>\n";
  }
  return html;
}

std::string htmlTable(const LaunchView& launch, std::span<const Round> rounds) {
  std::string html =
      "<div class=\"rows\"><table><tr><th>block</th><th>thread</th><th>index</th><th>read</th><th>wrote</th></tr>\n";
  for (const Round& round : rounds) html += htmlRows(launch, round);
  return html + "</table></div>\n";
}

}  // namespace

Result<std::string> toHtml(std::span<const LaunchView> launches) {
  std::string body;
  for (const LaunchView& launch : launches) {
    const std::vector<Round> rounds = roundsOf(launch);
    body += fmt::format("<div class=\"heddle-trace\">\n<p>Kernel <b>{}</b>: {}</p>\n{}{}\n", escapeHtml(launch.kernel),
                        launch.shape, toPicture(launch), toPicture(launch, rounds));
    for (const Note& note : launch.notes) body += "<p>" + marked(note.text, note.isFault) + "</p>\n";
    body += (launch.threads.empty() ? "" : htmlTable(launch, rounds)) + "</div>\n";
  }
  if (launches.empty()) body += "<p class=\"heddle-trace\">No kernel was launched.</p>\n";
  return fillPage("trace", {{"launches", body}});
}

}  // namespace heddle::report::trace
