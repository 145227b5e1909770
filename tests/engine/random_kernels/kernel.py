"""A whole random kernel and its launch, from a seed."""

import re
from dataclasses import dataclass

from control import body, finish
from values import special, value
from writer import OUTPUT_BYTES, REGISTER_TYPES, VARIABLES, Extent, Scope, Writer

BLOCKS: tuple[Extent, ...] = (
    *((32, 1, 1), (64, 1, 1), (64, 1, 1), (96, 1, 1), (128, 1, 1), (256, 1, 1), (1024, 1, 1)),
    *((16, 16, 1), (32, 4, 1), (8, 8, 1), (16, 2, 2), (4, 4, 4), (64, 2, 1), (2, 32, 1), (1, 64, 1)),
    *((1, 1, 1), (5, 1, 1), (33, 1, 1), (100, 1, 1), (7, 5, 3), (48, 3, 1), (16, 3, 1), (3, 1, 17)),
)
GRIDS: tuple[Extent, ...] = ((1, 1, 1), (2, 1, 1), (3, 1, 1), (5, 1, 1), (2, 2, 1), (1, 2, 2))

HEAD = """.version 8.1
.target sm_90
.address_size 64
.visible .entry random(.param .u64 input, .param .u64 output, .param .u64 end, .param .u64 biased,
                      .param .u64 neighbour, .param .u32 small, .param .u32 large) {
  .reg .b64 %input, %output, %end, %biased, %neighbour;
  .reg .b32 %small, %large, %thread, %warp, %block, %global;"""
LARGE_LAUNCH = ((256, 1, 1), (33, 1, 1))  # Some optimisations start only at this size.
ALLOCATION_UNIT = 512  # So that the next allocation starts where the output ends.


@dataclass(frozen=True)
class Kernel:
    ptx: str
    grid: Extent
    block: Extent
    arguments: tuple[int, int]
    output_bytes: int
    neighbour_bytes: int
    regions: dict[str, int]
    parts: list[int]

    def describe_offset(self, offset: int) -> str:
        start, name = max((start, name) for name, start in self.regions.items() if start <= offset)
        return f"word {(offset - start) // 4} of '{name}'"


def linear(w: Writer, position: str, size: str) -> str:
    row = w.compute("mad.lo.s32", special(w, f"{position}.z"), special(w, f"{size}.y"), special(w, f"{position}.y"))
    return w.compute("mad.lo.s32", row, special(w, f"{size}.x"), special(w, f"{position}.x"))


def write_start(w: Writer) -> None:
    for name in ("input", "output", "end", "biased", "neighbour"):
        w.emit("ld.param.u64", f"%{name}", f"[{name}]")
    for name in ("small", "large"):
        w.emit("ld.param.u32", f"%{name}", f"[{name}]")
    w.emit("mov.b32", "%thread", linear(w, "%tid", "%ntid"))
    w.emit("shr.u32", "%warp", "%thread", 5)
    w.emit("mov.b32", "%block", linear(w, "%ctaid", "%nctaid"))
    w.emit("mad.lo.s32", "%global", "%block", w.block_threads, "%thread")
    for number in range(VARIABLES):
        w.emit("mov.b32", f"%v{number}", w.pick("%global", "%thread", "%large", "%small", "0"))


def generate(seed: int, omitted: frozenset[int] = frozenset()) -> Kernel:
    """`omitted` are some of the `parts` of the same seed's kernel."""
    w = Writer(seed, omitted)
    w.block, w.grid = LARGE_LAUNCH if w.chance(0.08) else (w.pick(*BLOCKS), w.pick(*GRIDS))
    arguments = (w.random.randrange(8), w.random.getrandbits(32))
    with w.at_start():
        write_start(w)
    for number in range(VARIABLES):
        w.emit("mov.b32", f"%v{number}", value(w, Scope(), depth=1))
    body(w, Scope(), w.random.randint(2, 7))
    finish(w)
    if "tally" in w.arrays or "block_row" in w.arrays:  # Their zeros are for other warps too.
        w.prologue.append("  bar.sync 0;")

    registers = [f".reg .{REGISTER_TYPES[kind]} %{kind}<{count}>;" for kind, count in w.counts.items() if count]
    declarations = [f"  {line}" for line in (f".reg .b32 %v<{VARIABLES}>;", *registers, *w.declarations)]
    comment = f"// seed {seed}: grid {w.grid}, block {w.block}, small = {arguments[0]}, large = {arguments[1]}"
    ptx = "\n".join([comment, HEAD, *declarations, *w.prologue, *w.lines, "}", ""])
    size = -(-w.output_bytes // ALLOCATION_UNIT) * ALLOCATION_UNIT
    ptx = re.sub(rf"(\d+)-{OUTPUT_BYTES}", lambda match: str(int(match[1]) - size), ptx)
    regions = w.regions | {"the next allocation": size}
    return Kernel(ptx, w.grid, w.block, arguments, size, w.grid_threads * 4, regions, w.parts)
