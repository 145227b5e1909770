#include <fmt/core.h>

#include <algorithm>

#include "tools/report/check/formats.h"
#include "tools/report/page.h"
#include "tools/report/text.h"

namespace heddle::report {
namespace {

constexpr uint32_t kLinesAroundFault = 2;
constexpr size_t kLongestContextLine = 400;

/// Escapes the text, and marks what stands between backticks as code.
std::string prose(std::string_view text) {
  std::string html;
  bool inCode = false;
  for (const char c : escapeHtml(text))
    html += c != '`' ? std::string(1, c) : (inCode = !inCode) ? "<code>" : "</code>";
  return inCode ? html + "</code>" : html;
}

std::string toneOf(const Label& label) { return label.isPrimary ? "" : " class=context"; }

/// A line with its labels' parts marked, and their words below it.
std::string lineHtml(std::string_view line, uint32_t number, std::vector<const Label*> labels) {
  std::string words;
  for (const Label* label : labels) {
    const std::string indent(std::min<size_t>(widthOf(printable(line.substr(0, label->place.column - 1))), 60), ' ');
    words += fmt::format("<div{}><i></i><span>{}</span><span class=label>&#8593; {}</span></div>", toneOf(*label),
                         indent, prose(label->text));
  }
  std::ranges::sort(labels, {}, [](const Label* label) { return label->place.column; });
  std::string code;
  size_t done = 0;
  for (const Label* label : labels) {
    const size_t start = label->place.column - 1;
    if (start < done) continue;
    code += fmt::format("{}<mark{}>{}</mark>", escapeHtml(line.substr(done, start - done)), toneOf(*label),
                        escapeHtml(line.substr(start, label->length)));
    done = start + label->length;
  }
  code += escapeHtml(line.substr(done, kLongestContextLine));
  return fmt::format("<div><i>{}</i><span>{}</span></div>{}\n", number, code, words);
}

/// The lines around a label, with every other label that falls among them. Takes those out of `waiting`.
std::string excerptHtml(std::vector<const Label*>& waiting, Sources& sources) {
  const Label& lead = *waiting.front();
  if (lead.length == 0) {
    waiting.erase(waiting.begin());
    const std::string where = lead.place.line != 0 ? escapeHtml(placeText(lead.place)) + ": " : "";
    return fmt::format("<p{}><span class=file>{}</span><span class=label>{}</span></p>\n", toneOf(lead), where,
                       prose(lead.text));
  }
  const std::span<const std::string> lines = sources.lines(lead.place.file);
  const uint32_t around = lead.isPrimary ? kLinesAroundFault : 0;
  std::string html = fmt::format("<div class=file>{}</div>\n<div class=source>", escapeHtml(placeText(lead.place)));
  std::string callers;
  uint32_t last = lead.place.line + around;
  for (uint32_t number = std::max(lead.place.line, around + 1) - around; number <= last && number <= lines.size();
       ++number) {
    std::vector<const Label*> here;
    std::erase_if(waiting, [&](const Label* label) {
      if (label->length == 0 || label->place.line != number || label->place.file != lead.place.file) return false;
      here.push_back(label);
      return true;
    });
    for (const Label* label : here) {
      if (label->isPrimary) last = number + kLinesAroundFault;
      for (const Caller& caller : label->callers)
        callers += "<p class=note>called from " + prose(callerText(caller)) + "</p>\n";
    }
    html += lineHtml(lines[number - 1], number, here);
  }
  return html + "</div>\n" + callers;
}

std::string diagnosticHtml(const Diagnostic& diagnostic, Sources& sources) {
  const findings::KindRow& kind = rowOf(diagnostic.kind);
  const std::string rank = diagnostic.rank ? fmt::format("rank {}: ", *diagnostic.rank) : "";
  std::string html =
      fmt::format("<section class={0}>\n<h2><span class=kind title=\"{1}\">{0}[{2}]</span> {3}</h2>\n",
                  nameOf(diagnostic.severity), escapeHtml(kind.summary), kind.name, prose(rank + headline(diagnostic)));
  std::vector<const Label*> waiting;
  waiting.reserve(diagnostic.labels.size());
  for (const Label& label : diagnostic.labels) waiting.push_back(&label);
  while (!waiting.empty()) html += excerptHtml(waiting, sources);
  for (const std::string& note : allNotes(diagnostic)) html += "<p><b>Note:</b> " + prose(note) + "</p>\n";
  if (!diagnostic.help.empty()) html += "<p class=help><b>Help:</b> " + prose(diagnostic.help) + "</p>\n";
  return html + "</section>\n";
}

}  // namespace

Result<std::string> checkHtml(const CheckReport& report, Sources& sources) {
  const std::string title =
      "heddle check" + (report.program.empty() ? "" : ": " + escapeHtml(displayPath(report.program)));

  const std::string_view tone = report.countOf(findings::Severity::Error) != 0 ? "error"
                                : report.isClean()                             ? "good"
                                                                               : "warning";
  std::string html;
  for (const std::string& omission : report.omissions()) html += "<p><b>Incomplete:</b> " + prose(omission) + "</p>\n";
  for (const Diagnostic& diagnostic : report.diagnostics) html += diagnosticHtml(diagnostic, sources);
  for (const std::string& note : report.notes) html += "<p class=note>Note: " + prose(note) + "</p>\n";
  return fillPage(
      "check",
      {{"title", title}, {"tone", std::string(tone)}, {"summary", prose(report.summary())}, {"findings", html}});
}

}  // namespace heddle::report
