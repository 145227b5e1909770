#include <nlohmann/json.hpp>

#include "tools/report/trace/render.h"

namespace heddle::report::trace {
namespace {

using Json = nlohmann::ordered_json;

Json jsonOf(const ThreadView& thread) {
  constexpr std::array kKinds = {"read", "write", "atomic"};
  Json accesses = Json::array();
  for (const AccessView& access : thread.accesses) {
    accesses.push_back({{"kind", kKinds[static_cast<size_t>(access.kind)]},
                        {"array", access.array},
                        {"position", access.position},
                        {"element", access.element},
                        {"value", access.value},
                        {"outside", access.isOutside},
                        {"file", access.place.file},
                        {"line", access.place.line},
                        {"round", access.round}});
  }
  return {{"block", thread.block},           {"thread", thread.thread},        {"index", thread.index},
          {"sent_home", thread.wasSentHome}, {"guard_line", thread.guardLine}, {"accesses", accesses}};
}

Json jsonOf(const ArrayView& array) {
  std::vector<int64_t> contested;
  for (const auto& [position, cell] : array.cells) {
    if (cell.isContested()) contested.push_back(position);
  }
  return {{"name", array.name},
          {"shared", array.isShared},
          {"elements", array.count},
          {"row_length", array.rowLength},
          {"written_by_several", contested},
          {"never_written", array.neverWritten()}};
}

}  // namespace

std::string toJson(std::span<const LaunchView> launches) {
  Json all = Json::array();
  for (const LaunchView& launch : launches) {
    Json one = {{"kernel", launch.kernel}, {"grid", launch.grid}, {"block", launch.block}};
    for (const char* list : {"notes", "arrays", "threads"}) one[list] = Json::array();
    for (const Note& note : launch.notes) one["notes"].push_back(note.text);
    for (const ArrayView& array : launch.arrays) one["arrays"].push_back(jsonOf(array));
    for (const ThreadView& thread : launch.threads) one["threads"].push_back(jsonOf(thread));
    all.push_back(std::move(one));
  }
  return Json{{"version", 1}, {"launches", all}}.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace heddle::report::trace
