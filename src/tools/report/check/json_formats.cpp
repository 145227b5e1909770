// heddle's own JSON, and SARIF.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/installation.h"
#include "tools/report/check/formats.h"

namespace heddle::report {
namespace {

using Json = nlohmann::ordered_json;

std::string dumpReport(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json placeJson(const SourcePlace& place) {
  Json json = {{"file", displayPath(place.file)}, {"line", place.line}};
  if (place.column != 0) json["column"] = place.column;
  return json;
}

Json findingJson(const Diagnostic& diagnostic) {
  Json json = {{"kind", rowOf(diagnostic.kind).name}, {"severity", nameOf(diagnostic.severity)},
               {"message", diagnostic.message},       {"kernel", diagnostic.kernel},
               {"count", diagnostic.count},           {"locations", Json::array()},
               {"notes", diagnostic.notes},           {"help", diagnostic.help}};
  for (const Label& label : diagnostic.labels) {
    Json location = placeJson(label.place);
    location["label"] = label.text;
    location["primary"] = label.isPrimary;
    for (const Caller& caller : label.callers) {
      location["callers"].push_back(placeJson(caller.place));
      location["callers"].back()["function"] = caller.function;
    }
    json["locations"].push_back(std::move(location));
  }
  if (diagnostic.rank) json["rank"] = *diagnostic.rank;
  if (!diagnostic.programs.empty()) json["programs"] = diagnostic.programs;
  return json;
}

std::filesystem::path checkoutRoot() {
  std::error_code ignored;
  std::filesystem::path here = std::filesystem::current_path(ignored);
  for (std::filesystem::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / ".git", ignored)) return folder;
  }
  return here;
}

std::string uriText(const std::string& path) {
  std::string uri;
  for (const unsigned char c : path) {
    const bool isPlain =
        std::isalnum(c) != 0 || std::string_view("/-._~").find(static_cast<char>(c)) != std::string_view::npos;
    uri += isPlain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

/// In SARIF's messages, square brackets make links, and braces stand for arguments.
Json sarifMessage(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return {{"text", escaped}};
}

class SarifWriter {
 public:
  SarifWriter(const CheckReport& report, Sources& sources) : report_(report), sources_(sources) {}

  Json run() {
    Json rules = Json::array();
    for (const findings::KindRow& row : findings::allKinds()) {
      const Json summary = {{"text", std::string(row.summary) + "."}};
      const std::string help =
          fmt::format("{}. The section \"{}\" of heddle's docs/check.md says how to fix it.", row.summary, row.name);
      rules.push_back({{"id", row.name},
                       {"shortDescription", summary},
                       {"fullDescription", summary},
                       {"help", {{"text", help}}},
                       {"properties", {{"tags", {"correctness"}}}}});
    }
    Json results = Json::array();
    for (const Diagnostic& diagnostic : report_.diagnostics) results.push_back(result(diagnostic));
    Json omissions = Json::array();
    for (const std::string& omission : report_.omissions())
      omissions.push_back({{"level", "error"}, {"message", sarifMessage(omission)}});
    const Json invocation = {{"executionSuccessful", report_.isComplete()}, {"toolExecutionNotifications", omissions}};
    return {{"tool", {{"driver", {{"name", "heddle check"}, {"semanticVersion", version()}, {"rules", rules}}}}},
            {"originalUriBaseIds", {{"%SRCROOT%", {{"uri", "file://" + uriText(root_ / "")}}}}},
            {"invocations", Json::array({invocation})},
            {"columnKind", "unicodeCodePoints"},
            {"results", results}};
  }

 private:
  Json location(const SourcePlace& place, uint32_t length) {
    const std::filesystem::path file = std::filesystem::absolute(place.file).lexically_normal();
    const std::filesystem::path relative = file.lexically_relative(root_);
    const Json artifact = relative.empty() || *relative.begin() == ".."
                              ? Json{{"uri", "file://" + uriText(file)}}
                              : Json{{"uri", uriText(relative)}, {"uriBaseId", "%SRCROOT%"}};
    Json region = {{"startLine", std::max(place.line, 1U)}};
    const auto columnAfter = [line = sources_.line(place.file, place.line)](size_t bytes) {
      return 1 + std::ranges::count_if(line.substr(0, bytes), [](char c) { return (c & 0xc0) != 0x80; });
    };
    if (length != 0) {
      region["startColumn"] = columnAfter(place.column - 1);
      region["endColumn"] = columnAfter(place.column - 1 + length);
    }
    return {{"physicalLocation", {{"artifactLocation", artifact}, {"region", region}}}};
  }

  /// GitHub wants a place for every result, and shows only those in the repository.
  Json mainLocation(const Diagnostic& diagnostic) {
    for (const Label& label : diagnostic.labels) {
      if (label.place.line != 0 && !isLibraryFile(label.place.file)) return location(label.place, label.length);
      if (!label.callers.empty()) return location(label.callers[0].place, 0);
    }
    return location({report_.program.empty() ? "unknown" : report_.program}, 0);
  }

  Json result(const Diagnostic& diagnostic) {
    std::string text = (diagnostic.rank ? fmt::format("rank {}: ", *diagnostic.rank) : "") + headline(diagnostic) + ".";
    Json related = Json::array();
    for (const Label& label : diagnostic.labels) {
      if (label.isPrimary)
        text += "\n" + (label.place.line != 0 ? fmt::format("line {}: ", label.place.line) : "") + label.text;
      if (label.place.line == 0) continue;
      related.push_back(location(label.place, label.length));
      related.back()["id"] = related.size();
      related.back()["message"] = sarifMessage(label.text);
    }
    for (const std::string& note : allNotes(diagnostic)) text += "\nnote: " + note;
    if (!diagnostic.help.empty()) text += "\nhelp: " + diagnostic.help;
    return {{"ruleId", rowOf(diagnostic.kind).name},
            {"ruleIndex", static_cast<int>(diagnostic.kind)},
            {"level", nameOf(diagnostic.severity)},
            {"message", sarifMessage(text)},
            {"locations", Json::array({mainLocation(diagnostic)})},
            {"relatedLocations", related},
            {"occurrenceCount", diagnostic.count}};
  }

  const CheckReport& report_;
  Sources& sources_;
  std::filesystem::path root_ = checkoutRoot();
};

}  // namespace

std::string checkJson(const CheckReport& report) {
  Json findings = Json::array();
  for (const Diagnostic& diagnostic : report.diagnostics) findings.push_back(findingJson(diagnostic));
  std::vector<std::string> notes = report.omissions();
  notes.insert(notes.end(), report.notes.begin(), report.notes.end());
  return dumpReport({{"version", 1},
                     {"complete", report.isComplete()},
                     {"exit_status", report.exitStatus ? Json(*report.exitStatus) : Json()},
                     {"signal", report.signal != 0 ? Json(report.signal) : Json()},
                     {"findings", findings},
                     {"hidden", report.hidden},
                     {"processes", report.processes},
                     {"launches", report.launches},
                     {"notes", notes}});
}

std::string checkSarif(const CheckReport& report, Sources& sources) {
  return dumpReport({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                     {"version", "2.1.0"},
                     {"runs", Json::array({SarifWriter(report, sources).run()})}});
}

}  // namespace heddle::report
