#include "tools/report/page.h"

#include "support/files.h"
#include "support/installation.h"

namespace heddle::report {

Result<std::string> fillPage(std::string_view tool, const std::map<std::string_view, std::string>& parts) {
  const std::filesystem::path folder = toolkitFolder() / "pages" / tool;
  HEDDLE_LET(frame, readFile(folder / "page.html"));
  std::string page;
  std::string_view rest = frame;
  for (size_t start = rest.find("{{"); start != std::string_view::npos; start = rest.find("{{")) {
    const std::string_view name = rest.substr(start + 2, rest.find("}}", start) - start - 2);
    HEDDLE_LET(part, parts.contains(name) ? parts.at(name) : readFile(folder / name));
    (page += rest.substr(0, start)) += part;
    rest.remove_prefix(std::min(rest.size(), start + name.size() + 4));
  }
  return page += rest;
}

}  // namespace heddle::report
