// Which lists of registers share a tile, and which of them the tile holds where.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "engine/prepare/tile_steps.h"

namespace heddle::ir {

/// The value without the casts between integers and floats.
llvm::Value* wordOf(llvm::Value* value);

/// Needs: no critical edge, no phi with one entry, and one extraction for each result.
class Accumulators {
 public:
  /// The results of an operation that accumulates, or phis of one block that pass such results on.
  struct List {
    Values words;
    unsigned tile = 0;
    bool isOfPhis() const { return llvm::isa<llvm::PHINode>(words.front()); }
  };
  struct Tile {
    uint32_t words = 0;
    bool isOfWarpgroup = false;
  };
  /// For each tile, the list that it holds, or null.
  using Contents = std::vector<const List*>;

  explicit Accumulators(llvm::Function& function);

  llvm::ArrayRef<Tile> tiles() const { return tiles_; }
  /// The list that the word is in, or null, and its place there.
  std::pair<const List*, unsigned> find(llvm::Value* word) const { return places_.lookup(wordOf(word)); }
  /// The list that is just these words, or null.
  const List* listOf(llvm::ArrayRef<llvm::Value*> words) const;
  const List* resultsOf(const Operation& tile) const { return results_.lookup(tile.call()); }
  /// The lists that the block's phis make. Each edge into it must leave their tiles holding what they take.
  llvm::ArrayRef<const List*> phisOf(const llvm::BasicBlock* block) const;
  const Contents& atStartOf(const llvm::BasicBlock* block) const { return atStart_.at(block); }

  static Values incoming(const List& phis, const llvm::BasicBlock* from);

 private:
  List* add(Values words);
  void addIfPhis(llvm::ArrayRef<llvm::Value*> words);
  void addPhisThatTake(const List& list);
  void shareTiles(llvm::ArrayRef<TileOperation> operations);
  void followContents(llvm::Function& function);

  std::vector<std::unique_ptr<List>> lists_;
  llvm::DenseMap<const llvm::Value*, std::pair<const List*, unsigned>> places_;
  llvm::DenseMap<const llvm::Value*, const List*> results_;
  std::vector<Tile> tiles_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<const List*>> phis_;
  llvm::DenseMap<const llvm::BasicBlock*, Contents> atStart_;
};

}  // namespace heddle::ir
