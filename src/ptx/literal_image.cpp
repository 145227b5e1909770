#include "ptx/literal_image.h"

#include <sstream>

namespace heddle::ptx {
namespace {

constexpr std::string_view kLastLine = "// heddle: literal image\n";
constexpr std::string_view kDebuggerPrefix = "\n// heddle: for a debugger ";
constexpr std::string_view kHexDigits = "0123456789abcdef";

std::string localPrefix(size_t id) { return "\n// local " + std::to_string(id) + ": "; }

}  // namespace

std::vector<LocalObject> parseLocalTable(const std::string& table) {
  std::vector<LocalObject> locals;
  std::istringstream lines(table);
  LocalObject local;
  while (lines >> local.line && lines.ignore() && std::getline(lines, local.name, '\t') &&
         std::getline(lines, local.file)) {
    locals.push_back(local);
  }
  return locals;
}

std::string annotatedPtx(const LiteralImage& image) {
  std::string text = image.ptx;
  for (size_t id = 0; id < image.locals.size(); ++id) {
    const LocalObject& local = image.locals[id];
    text += localPrefix(id) + std::to_string(local.line) + '\t' + local.name + '\t' + local.file;
  }
  return text.append("\n").append(kLastLine);
}

bool isAnnotated(std::string_view ptx) { return ptx.ends_with(kLastLine); }

LocalObject annotatedLocal(std::string_view ptx, uint32_t id) {
  const std::string prefix = localPrefix(id);
  const size_t start = ptx.rfind(prefix);
  if (start == std::string_view::npos) return {};
  ptx.remove_prefix(start + prefix.size());
  const std::vector<LocalObject> locals = parseLocalTable(std::string(ptx.substr(0, ptx.find('\n'))) + '\n');
  return locals.empty() ? LocalObject() : locals.front();
}

std::string withDebugBitcode(std::string ptx, std::string_view debugBitcode) {
  std::string comment(kDebuggerPrefix);
  for (const unsigned char byte : debugBitcode) comment += {kHexDigits[byte / 16], kHexDigits[byte % 16]};
  ptx.insert(ptx.size() - (isAnnotated(ptx) ? kLastLine.size() : 0), comment + '\n');
  return ptx;
}

std::string debugBitcodeIn(std::string_view ptx) {
  const size_t start = ptx.find(kDebuggerPrefix);
  if (start == std::string_view::npos) return {};
  ptx.remove_prefix(start + kDebuggerPrefix.size());
  std::string bytes;
  for (; ptx.size() >= 2 && ptx[0] != '\n'; ptx.remove_prefix(2)) {
    bytes += static_cast<char>(kHexDigits.find(ptx[0]) * 16 + kHexDigits.find(ptx[1]));
  }
  return bytes;
}

}  // namespace heddle::ptx
