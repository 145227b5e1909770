#include "engine/instrument/site_table.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace heddle::ir {
namespace {

llvm::Constant* privateConstant(llvm::Module& module, llvm::Constant* value) {
  auto* global = new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
  global->setAlignment(llvm::Align(8));
  return global;
}

template <class Row>
llvm::Constant* rawRows(llvm::Module& module, const std::vector<Row>& rows) {
  static_assert(std::has_unique_object_representations_v<Row>);
  const llvm::StringRef bytes(reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(Row));
  return privateConstant(module, llvm::ConstantDataArray::getString(module.getContext(), bytes));
}

}  // namespace

uint32_t SiteTable::add(abi::ProbeSite site, const llvm::Instruction& at) {
  site.place = placeOf(at.getDebugLoc().get());
  sites_.push_back(site);
  return sites_.size() - 1;
}

uint32_t SiteTable::placeOf(const llvm::DILocation* location) {
  if (const auto known = placeIndices_.find(location); known != placeIndices_.end()) return known->second;
  const llvm::DILocation* caller = location != nullptr ? location->getInlinedAt() : nullptr;
  const Place place = {location, caller != nullptr ? placeOf(caller) : abi::kNoIndex};
  places_.push_back(place);
  return placeIndices_[location] = places_.size() - 1;
}

uint32_t SiteTable::indexOf(const abi::ProbeObject& object) {
  const auto found = llvm::find_if(objects_, [&](const abi::ProbeObject& other) {
    const bool isShared = object.kind == abi::ProbeObject::Kind::Shared;
    return other.kind == object.kind && (isShared ? other.start == object.start : other.id == object.id);
  });
  if (found != objects_.end()) return found - objects_.begin();
  objects_.push_back(object);
  return objects_.size() - 1;
}

uint32_t SiteTable::rangeFor(uint32_t object) {
  if (object == abi::kNoIndex) return ranges_++;
  const auto [entry, isNew] = objectRanges_.try_emplace(object, ranges_);
  if (isNew) ++ranges_;
  return entry->second;
}

void SiteTable::define(llvm::Module& module) const {
  llvm::IRBuilder<> ir(module.getContext());
  llvm::StringMap<llvm::Constant*> texts;
  const auto text = [&](llvm::StringRef value) {
    llvm::Constant*& known = texts[value];
    if (known == nullptr) known = privateConstant(module, llvm::ConstantDataArray::getString(ir.getContext(), value));
    return known;
  };
  auto* placeType =
      llvm::StructType::get(ir.getPtrTy(), ir.getPtrTy(), ir.getInt32Ty(), ir.getInt32Ty(), ir.getInt32Ty());
  std::vector<llvm::Constant*> places;
  places.reserve(places_.size());
  for (const auto& [at, caller] : places_) {
    const bool isKnown = at != nullptr;
    places.push_back(llvm::ConstantStruct::get(placeType, text(isKnown ? at->getFilename() : ""),
                                               text(isKnown ? at->getScope()->getSubprogram()->getName() : ""),
                                               ir.getInt32(isKnown ? at->getLine() : 0),
                                               ir.getInt32(isKnown ? at->getColumn() : 0), ir.getInt32(caller)));
  }
  llvm::Constant* table = llvm::ConstantStruct::getAnon(
      {rawRows(module, sites_),
       privateConstant(module, llvm::ConstantArray::get(llvm::ArrayType::get(placeType, places.size()), places)),
       rawRows(module, objects_), ir.getInt32(sites_.size()), ir.getInt32(objects_.size()), ir.getInt32(ranges_),
       ir.getInt32(static_cast<uint32_t>(likeness))});
  new llvm::GlobalVariable(module, table->getType(), true, llvm::GlobalValue::ExternalLinkage, table,
                           abi::kProbeTableSymbol);
}

}  // namespace heddle::ir
