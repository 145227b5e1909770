#include "tools/report/check/explainer.h"

namespace heddle::report {

bool explainPageable(Explainer& say) {
  using enum findings::Problem;
  if (!say.finding.object || say.finding.object->storage != findings::Storage::Pageable) return false;
  const findings::Event& copy = say.event();
  const findings::Object& memory = *say.finding.object;
  const std::string_view verb = verbOf(copy.action);
  if (say.finding.problem == PageableOverrun) {
    say.message("{} {} past the end of host memory", say.actor(copy), verb);
    say.label(Role::Fault, copy,
              fmt::format("this {} {} bytes of a block that has room for {}", verb, copy.bytes, memory.bytes));
    say.help(
        "give the host's buffer as many bytes as are copied; `malloc` takes bytes, and `new` and `std::vector` "
        "elements");
  } else if (say.finding.problem == FreedInFlight) {
    say.message("the host frees memory while {} may still be reading it", say.actor(copy));
    say.label(Role::Fault, copy, "this reads its source in the stream's order");
    say.label(Role::Fault, say.event(1), "the source is freed here");
    say.help("keep the source until the stream is synchronised, or ask for `cudaMemcpySrcAccessOrderDuringApiCall`");
  } else {
    say.message("a graph {} host memory after it was freed", verb);
    say.label(Role::Fault, copy, "the graph is launched here");
    say.label(Role::Fault, say.event(1), fmt::format("its copy of {} bytes is added here", memory.bytes));
    say.label(Role::Background, memory.freed, "freed here");
    say.help("a graph keeps the address, not the data. Keep the memory for as long as the graph is launched");
  }
  return true;
}

}  // namespace heddle::report
