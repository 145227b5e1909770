#include "toolchain/cc/device_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/files.h"
#include "toolchain/cc/device_images.h"
#include "toolchain/cc/tools.h"

namespace heddle::compiler {
namespace {

constexpr size_t kUnitLength = 32;
/// The object of a device link holds this before the name of each unit that it linked.
constexpr std::string_view kLinkedMark = "heddle has linked ";

struct Unit {
  std::string name;
  bool inLibrary = false;
  size_t position = 0;
  std::map<Architecture, std::string> bitcodeByArchitecture;
};

/// Members of a static library lie in it whole, so one search serves for objects and libraries.
Status findUnits(std::string_view file, std::vector<Unit>& units) {
  for (const std::string_view container : ptx::splitFatBinaries(file)) {
    const Result<std::vector<ptx::Image>> images = ptx::readImages(container);
    if (!images) continue;
    Unit unit{.inLibrary = file.starts_with("!<arch>"), .position = units.size()};
    for (const ptx::Image& image : *images) {
      if (image.kind != ptx::ImageKind::Relocatable) continue;
      const Result<std::string> bytes = ptx::imageBytes(image);
      HEDDLE_TRY(bytes);
      unit.name = bytes->substr(0, kUnitLength);
      const Architecture architecture{image.architecture, image.isSpecific ? Features::Specific : Features::Portable};
      unit.bitcodeByArchitecture[architecture] = bytes->substr(unit.name.size());
    }
    if (!unit.name.empty() && std::ranges::count(units, unit.name, &Unit::name) == 0) units.push_back(std::move(unit));
  }
  return {};
}

Result<std::vector<Unit>> unlinkedUnits(const Words& files) {
  std::vector<Unit> units;
  std::set<std::string> linked;
  for (const std::string& file : files) {
    const Result<std::string> bytes = readFile(file);
    HEDDLE_TRY(bytes);
    HEDDLE_TRY(findUnits(*bytes, units));
    for (size_t at = bytes->find(kLinkedMark); at != std::string::npos; at = bytes->find(kLinkedMark, at + 1)) {
      linked.insert(bytes->substr(at + kLinkedMark.size(), kUnitLength));
    }
  }
  std::erase_if(units, [&](const Unit& unit) { return linked.contains(unit.name); });
  std::ranges::sort(units, {}, [](const Unit& unit) { return std::tie(unit.inLibrary, unit.position); });
  return units;
}

Result<std::vector<ImageFile>> linkArchitecture(Session& session, const std::vector<Unit>& units,
                                                const std::string& stem, Architecture architecture) {
  const std::string linked = stagePath(stem, architecture, ".bc");
  Command command = {lowerProgram(), "link", linked};
  for (const Unit& unit : units) {
    auto nearest = unit.bitcodeByArchitecture.upper_bound(architecture);
    if (nearest != unit.bitcodeByArchitecture.begin()) --nearest;
    if (unit.inLibrary) command.emplace_back("--member");
    command.push_back(stagePath(stem + "." + unit.name, architecture, ".bc"));
    HEDDLE_TRY(writeFile(command.back(), nearest->second));
  }
  HEDDLE_TRY(session.run(command));
  return lowerImages(session, stem, architecture, linked);
}

Status makeLinkedFatBinary(Session& session, const std::vector<Unit>& units, const std::string& stem) {
  std::vector<ImageFile> files;
  for (const auto& [architecture, bitcode] : units.front().bitcodeByArchitecture) {
    const Result<std::vector<ImageFile>> made = linkArchitecture(session, units, stem, architecture);
    HEDDLE_TRY(made);
    files.insert(files.end(), made->begin(), made->end());
  }
  return packImages(session, files, stem + ".fatbin");
}

/// The first unit to start up registers the fat binary, and all share its handle.
constexpr std::string_view kRegistration = R"(#include <stdlib.h>

void** __cudaRegisterFatBinary(const void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);

static const char image[] __attribute__((section(".nv_fatbin"), aligned(8))) = IMAGE;
static const struct { int magic, version; const void *data, *parts; } wrapper
    __attribute__((section(".nvFatBinSegment"))) = {0x466243b1, 1, image, 0};
static void** handle;

static void unload(void) { __cudaUnregisterFatBinary(handle); }

static void add(void (*registerSymbols)(void**)) {
  if (!handle) {
    handle = __cudaRegisterFatBinary(&wrapper);
    atexit(unload);
  }
  registerSymbols(handle);
  __cudaRegisterFatBinaryEnd(handle);
}
)";

std::string registrationSource(const std::vector<Unit>& units, std::string_view fatBinary) {
  std::string source = "#define IMAGE \"";
  for (const unsigned char byte : fatBinary) {
    source += {'\\', static_cast<char>('0' + (byte >> 6)), static_cast<char>('0' + (byte >> 3 & 7)),
               static_cast<char>('0' + (byte & 7))};
  }
  source += "\"\n" + std::string(kRegistration);
  for (const Unit& unit : units) {
    source += fmt::format(
        "\n__attribute__((used)) static const char mark_{0}[] = \"{1}{0}\";\n"
        "__attribute__((weak, visibility(\"hidden\")))\n"
        "void __heddle_link_{0}(void (*registerSymbols)(void**)) {{ add(registerSymbols); }}\n",
        unit.name, kLinkedMark);
  }
  return source;
}

}  // namespace

Result<bool> linkDeviceCode(Session& session, const Words& files, const std::string& output, bool always) {
  if (session.options().dryRun) {
    if (always || session.options().relocatable)
      session.announce("# heddle links the device code into " + shellText({output}));
    return always || session.options().relocatable;
  }
  const Result<std::vector<Unit>> units = unlinkedUnits(files);
  HEDDLE_TRY(units);
  if (units->empty() && !always) return false;

  const std::string stem = session.newStem("device_link");
  std::string source;
  if (!units->empty()) {
    HEDDLE_TRY(makeLinkedFatBinary(session, *units, stem));
    const Result<std::string> fatBinary = readFile(stem + ".fatbin");
    HEDDLE_TRY(fatBinary);
    source = registrationSource(*units, *fatBinary);
  }
  HEDDLE_TRY(writeFile(stem + ".c", source));
  HEDDLE_TRY(session.run({llvmFile("bin/clang"), "-c", "-fPIC", stem + ".c", "-o", output}));
  return true;
}

}  // namespace heddle::compiler
