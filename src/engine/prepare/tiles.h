// The passes that give the operands and results of each Op::Tile their words of tile memory. See abi/tiles.h.
#pragma once

#include "engine/ir/kernel.h"

namespace heddle::ir {

/// Keeps an accumulator in its words from one operation to the next, through loops too, until another instruction reads
/// it. Any other operand is put there where it is made. Operations that follow each other become one table.
///   loop { c = phi(0, d); a = load(p); d = product(a, b, c) }  use(d)
///   =>   put b, 0;  loop { put p; tiles(load, product) }  use(get)
/// It leaves a kernel alone that calls a function.
void keepInTiles(ThreadKernel& kernel);

/// For the operations that are left: puts the operands, takes one step, and gets the results.
void passThroughTiles(ThreadKernel& kernel);

}  // namespace heddle::ir
