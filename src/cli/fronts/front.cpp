#include "cli/fronts/front.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cli/search_paths.h"
#include "cli/tool.h"
#include "os/files.h"
#include "support/installation.h"

namespace heddle::cli {
namespace {

constexpr std::string_view kSavedProfileMark = "heddle profile 1";

std::string helpOf(const Front& front) {
  std::string text = fmt::format("heddle {} stands in for {}. {}\n\nIt serves these options, and refuses all others:\n",
                                 version(), front.name, front.summary);
  for (const FrontOption& option : front.options) {
    text += fmt::format("  {}{}--{} {}\n", option.shortName, option.shortName.empty() ? "" : ", ", option.name,
                        option.values);
  }
  return text;
}

Status checkValue(const Front& front, const FrontOption& option, const std::string& value) {
  if (std::isupper(option.values[1]) != 0) return {};
  const Words served = splitList(std::string(option.values), '|');
  for (const std::string& entry : value.empty() ? Words(1) : splitList(value, ',')) {
    if (std::ranges::count(served, entry) != 0) continue;
    return Error{fmt::format("heddle's {} does not serve --{} {}; it serves {}", front.name, option.name, entry,
                             fmt::join(served, ", "))};
  }
  return {};
}

}  // namespace

Result<std::optional<FrontLine>> FrontLine::parse(const Front& front, const Words& words) {
  FrontLine line;
  line.front_ = front.name;
  size_t at = 0;
  while (at < words.size() && words[at].starts_with('-')) {
    const std::string& word = words[at++];
    if (word == "--") break;
    const std::string name = word.substr(0, word.find('='));
    if (name == "--help" || name == "-h" || name == "--version" || name == "-V" || name == "-v") {
      const std::string help = helpOf(front);
      fmt::print("{}", name == "--help" || name == "-h" ? help : help.substr(0, help.find('\n') + 1));
      return std::optional<FrontLine>();
    }
    const auto option = std::ranges::find_if(front.options, [&](const FrontOption& one) {
      return name == one.shortName || name == fmt::format("--{}", one.name);
    });
    if (option == front.options.end())
      return Error{fmt::format("heddle's {0} does not serve {1}; `{0} --help` lists what it does", front.name, name)};
    Words& values = line.values_[option->name];
    if (option->values.empty() && name != word) return Error{name + " takes no value"};
    if (option->values.empty()) continue;
    if (name == word && at == words.size()) return Error{"the option " + name + " needs a value"};
    HEDDLE_TRY(
        checkValue(front, *option, values.emplace_back(name == word ? words[at++] : word.substr(name.size() + 1))));
  }
  line.rest.assign(words.begin() + static_cast<ptrdiff_t>(at), words.end());
  if (line.has("log-file")) HEDDLE_TRY(checkReportFile(line.value("log-file"), true));
  return std::optional(std::move(line));
}

std::string FrontLine::value(std::string_view name, const std::string& otherwise) const {
  return has(name) ? values_.at(name).back() : otherwise;
}

Words FrontLine::list(std::string_view name) const {
  return has(name) ? splitList(fmt::to_string(fmt::join(values_.at(name), ",")), ',') : Words();
}

Result<uint64_t> FrontLine::count(std::string_view name, uint64_t otherwise) const {
  const std::string text = value(name, std::to_string(otherwise));
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), otherwise);
  if (error == std::errc() && *end == '\0') return otherwise;
  return Error{fmt::format("--{} takes a whole number, not '{}'", name, text)};
}

Result<Words> FrontLine::commandWith(Words options) const {
  if (rest.empty()) return Error{fmt::format("name a program, as in `{} ./a.out`", front_)};
  options.insert(options.end(), {rest[0], "--"});
  options.insert(options.end(), rest.begin() + 1, rest.end());
  return options;
}

Status FrontLine::print(const std::string& text, std::FILE* stream) const {
  const std::string file = value("log-file");
  if (!file.empty() && file != "stdout" && file != "stderr") return writeReport(file, text);
  std::fputs(text.c_str(), file.empty() ? stream : file == "stdout" ? stdout : stderr);
  return {};
}

Status checkReportFile(const std::string& path, bool mayOverwrite) {
  if (path.find('%') != std::string::npos)
    return Error{"heddle does not expand the % in " + path + "; give a plain name"};
  if (!mayOverwrite && os::exists(path)) return Error{path + " exists already; --force-overwrite replaces it"};
  return checkReportPaths({path}, {});
}

Status saveProfile(const std::string& path, const findings::Profile& profile, const report::ProfileSummary& summary) {
  std::string program = summary.program;
  std::ranges::replace(program, '\n', ' ');
  std::string text = fmt::format("{}\n{}\n", kSavedProfileMark, program);
  encode(profile.gpu, text);
  for (const findings::Measurement& one : profile.measurements) encode(one, text);
  for (const findings::Span& one : profile.spans) encode(one, text);
  for (const findings::HostSpan& one : profile.hostSpans) encode(one, text);
  return writeReport(path, text);
}

ExitStatus showSavedProfile(const std::string& path, const ShowProfile& show) {
  HEDDLE_LET(text, readFile(path));
  const Words lines = splitList(text, '\n');
  if (lines.size() < 3 || lines[0] != kSavedProfileMark)
    return Error{path + " was not written by heddle, which cannot read the files of NVIDIA's tools"};
  HEDDLE_LET(profile, findings::readProfile({{.program = lines[1], .lines = {lines.begin() + 2, lines.end() - 1}}}));
  report::Sources sources;
  HEDDLE_TRY(show(profile, report::summarize(profile, lines[1]), sources));
  return 0;
}

std::string profilerBanner(std::string_view name, const findings::Profile& profile) {
  return fmt::format("heddle {} stands in for {}: kernels ran on the CPU, and their times are predicted{}", version(),
                     name, profile.gpu.name.empty() ? "" : " for the " + profile.gpu.name);
}

}  // namespace heddle::cli
