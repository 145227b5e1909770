#include "tools/profile/code/listing.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "ptx/layout.h"
#include "tools/profile/code/costs.h"
#include "tools/profile/code/operands.h"
#include "tools/profile/code/shared_merging.h"
#include "tools/profile/code/unrolling.h"

namespace heddle::profile {
namespace {

constexpr uint32_t kMostInstructionsKept = 40;
constexpr size_t kLongestInstruction = 160;

bool endsStretch(ptx::Opcode opcode) {
  using enum ptx::Opcode;
  return opcode == Bra || opcode == Brx || opcode == Ret || opcode == Exit;
}

class Lister {
 public:
  Lister(const ptx::Module& module, const ptx::KernelLayout& layout) : module_(module), layout_(layout) {}

  void add(const ptx::Body& body) {
    const size_t first = listing_.steps.size();
    addSteps(body);
    const std::span<Step> steps = std::span(listing_.steps).subspan(first);
    rankStretches(body, steps);
    const SharedAddresses addresses(body, layout_);
    assignCosts(body, addresses.narrowInstructions(), steps);
    mergeSharedAccesses(body, addresses, steps);
    for (uint32_t at = 0; at < steps.size(); ++at) {
      const ptx::Instruction& instruction = body.instructions[at];
      if (instruction.opcode != ptx::Opcode::Bra || instruction.operands[0].index > at) continue;
      const uint32_t head = steps[instruction.operands[0].index].stretch;
      listing_.stretches[steps[at].stretch].loopStart = head;
      listing_.stretches[head].isUnrolled = unrollLoop(body, at, steps);
    }
    for (size_t at = 0; at < steps.size(); ++at) {
      Stretch& stretch = listing_.stretches[steps[at].stretch];
      for (size_t pipe = 0; pipe < stretch.pipes.size(); ++pipe)
        stretch.pipes.at(pipe) += steps[at].cost.pipes.at(pipe);
      listing_.hasBarrier |= steps[at].cost.counter == Counter::Barriers;
      stretch.forks = steps[at].cost.counter == Counter::Branches;
    }
  }

  Listing take() { return std::move(listing_); }

 private:
  void addSteps(const ptx::Body& body) {
    std::vector<bool> startsStretch(body.instructions.size() + 1);
    startsStretch[0] = true;
    for (size_t at = 0; at < body.instructions.size(); ++at) {
      if (endsStretch(body.instructions[at].opcode)) startsStretch[at + 1] = true;
      for (const ptx::Operand& operand : body.instructions[at].operands) {
        if (operand.is(ptx::Operand::Kind::Label)) startsStretch[operand.index] = true;
      }
    }
    const uint32_t firstRegister = listing_.registers;
    ptx::Location place = body.locations.empty() ? ptx::Location{} : body.locations[0];
    for (size_t at = 0; at < body.instructions.size(); ++at) {
      const ptx::Instruction& instruction = body.instructions[at];
      const uint32_t index = listing_.steps.size();
      if (startsStretch[at]) listing_.stretches.push_back({.first = index});
      listing_.stretches.back().end = index + 1;
      // Line 0 is code that the optimiser made of several lines. It stays with the line before it.
      if (instruction.location && body.locations[*instruction.location].line != 0) {
        place = programPlace(body, *instruction.location);
      }
      listing_.stepAt[instruction.mnemonic.data() - module_.text->data()] = index;
      listing_.steps.push_back({.line = lineIndex(place),
                                .column = place.column,
                                .stretch = static_cast<uint32_t>(listing_.stretches.size() - 1),
                                .reads = renumbered(readBy(instruction), firstRegister),
                                .writes = renumbered(writtenBy(instruction), firstRegister)});
      findings::LineCode& line = listing_.lines[listing_.steps.back().line];
      if (line.count++ < kMostInstructionsKept) line.instructions.push_back(textOf(instruction));
    }
  }

  /// In reverse postorder, since the text may have a loop's end before its start. A function comes before its callers.
  void rankStretches(const ptx::Body& body, std::span<const Step> steps) {
    if (steps.empty()) return;
    const uint32_t firstStep = listing_.stretches[steps[0].stretch].first;
    const auto successorsOf = [&](const Stretch& stretch) {
      std::set<uint32_t> successors;
      const auto add = [&](uint32_t at) { at < steps.size() ? void(successors.insert(steps[at].stretch)) : void(); };
      for (uint32_t at = stretch.first - firstStep; at < stretch.end - firstStep; ++at) {
        for (const ptx::Operand& operand : body.instructions[at].operands) {
          if (operand.is(ptx::Operand::Kind::Label)) add(operand.index);
        }
      }
      const ptx::Instruction& last = body.instructions[stretch.end - firstStep - 1];
      if (last.guard || !endsStretch(last.opcode)) add(stretch.end - firstStep);
      return successors;
    };
    std::vector<bool> isEntered(listing_.stretches.size());
    std::vector<std::pair<uint32_t, bool>> work = {{steps[0].stretch, false}};
    while (!work.empty()) {
      const auto [index, isLeaving] = work.back();
      work.pop_back();
      if (isLeaving) listing_.stretches[index].rank = nextRank_--;
      if (isEntered[index]) continue;
      isEntered[index] = true;
      work.emplace_back(index, true);
      // The latest in the text is entered first, so a loop's exit ranks after its body.
      for (const uint32_t next : successorsOf(listing_.stretches[index])) work.emplace_back(next, false);
    }
  }

  std::string textOf(const ptx::Instruction& instruction) const {
    const std::string_view all = *module_.text;
    size_t start = instruction.mnemonic.data() - all.data();
    const size_t end = std::min(all.find(';', start), start + kLongestInstruction);
    if (instruction.guard) start = all.rfind('@', start);
    std::istringstream words{std::string(all.substr(start, end - start))};
    std::string text;
    for (std::string word; words >> word;) text += text.empty() ? word : " " + word;
    return end < all.size() && all[end] == ';' ? text : text + " ...";
  }

  std::vector<uint32_t> renumbered(std::vector<uint32_t> registers, uint32_t first) {
    for (uint32_t& number : registers) listing_.registers = std::max(listing_.registers, (number += first) + 1);
    return registers;
  }

  std::string fileOf(const ptx::Location& place) const {
    const auto found = module_.files.find(place.file);
    return found != module_.files.end() ? found->second : "";
  }

  static bool isLibrary(std::string_view file) {
    return file.find("/include/") != std::string_view::npos || file.find("/triton/language/") != std::string_view::npos;
  }

  /// Leaves the headers that were inlined, where the PTX tells their callers.
  ptx::Location programPlace(const ptx::Body& body, uint32_t index) const {
    ptx::Location place = body.locations[index];
    while (place.inlinedAt && isLibrary(fileOf(place))) {
      place = body.locations[*place.inlinedAt];
    }
    return place;
  }

  uint32_t lineIndex(const ptx::Location& place) {
    const auto [entry, isNew] = lineIndices_.try_emplace({place.file, place.line}, listing_.lines.size());
    if (isNew) listing_.lines.push_back({fileOf(place), place.line});
    return entry->second;
  }

  const ptx::Module& module_;
  const ptx::KernelLayout& layout_;
  Listing listing_;
  uint32_t nextRank_ = UINT32_MAX;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> lineIndices_;
};

}  // namespace

Result<Listing> listKernel(const ptx::Module& module, const ptx::Function& kernel) {
  const Result<ptx::KernelLayout> layout = ptx::layOut(module, kernel);
  HEDDLE_TRY(layout);
  Lister lister(module, *layout);
  for (const uint32_t index : layout->functions) {
    if (!module.functions[index].isDefined()) continue;
    const Result<ptx::Body> body = ptx::parseBody(module, module.functions[index]);
    HEDDLE_TRY(body);
    lister.add(*body);
  }
  return lister.take();
}

}  // namespace heddle::profile
