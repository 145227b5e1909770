"""The PTX text of one random kernel, and the source of its random choices."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from random import Random
from typing import TypeVar

T = TypeVar("T")
Extent = tuple[int, int, int]

VARIABLES = 5
BIAS = 3 << 30  # The parameter `biased` points this far before the output.
OUTPUT_BYTES = "OUTPUT_BYTES"  # Stands for the output's size until that is known.
REGISTER_TYPES = {"r": "b32", "d": "b64", "h": "b16", "f": "f32", "g": "f64", "p": "pred"}


class Level(IntEnum):
    """For code: who is sure to run it together. For a value: among whom it is sure to be equal."""

    THREAD = 0
    MASK = 1  # The lanes of a mask that a ballot has found.
    WARP = 2
    BLOCK = 3


@dataclass(frozen=True)
class Loop:
    level: Level
    counter: str  # From 0 to 8.
    next_turn: str
    end: str


@dataclass(frozen=True)
class Scope:
    level: Level = Level.BLOCK
    mask: str = "0xffffffff"
    loops: tuple[Loop, ...] = ()
    depth: int = 0


class Writer:
    """Each statement and expression is a part with a seed of its own, so leaving one out changes no other."""

    def __init__(self, seed: int, omitted: frozenset[int]) -> None:
        self.random = Random(seed)
        self.omitted = omitted
        self.parts: list[int] = []
        self.block: Extent = (1, 1, 1)
        self.grid: Extent = (1, 1, 1)
        self.declarations: list[str] = []
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.counts = dict.fromkeys(REGISTER_TYPES, 0)
        self.labels = 0
        self.regions: dict[str, int] = {}  # Offsets in the output buffer.
        self.output_bytes = 0
        self.arrays: set[str] = set()
        self.indent = 1

    @property
    def block_threads(self) -> int:
        return self.block[0] * self.block[1] * self.block[2]

    @property
    def blocks(self) -> int:
        return self.grid[0] * self.grid[1] * self.grid[2]

    @property
    def grid_threads(self) -> int:
        return self.block_threads * self.blocks

    def part(self, write: Callable[[], T], otherwise: T) -> T:
        seed = self.random.getrandbits(60)
        if seed in self.omitted:
            return otherwise
        self.parts.append(seed)
        outer, self.random = self.random, Random(seed)
        result = write()
        self.random = outer
        return result

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def weighted(self, choices: Sequence[tuple[float, T]]) -> T:
        return self.random.choices([choice for _, choice in choices], [weight for weight, _ in choices])[0]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def variable(self) -> str:
        return f"%v{self.random.randrange(VARIABLES)}"

    def register(self, kind: str = "r") -> str:
        self.counts[kind] += 1
        return f"%{kind}{self.counts[kind] - 1}"

    def emit(self, opcode: str, *operands: object) -> None:
        self.lines.append(f"{'  ' * self.indent}{opcode} {', '.join(map(str, operands))}".rstrip() + ";")

    def compute(self, opcode: str, *operands: object, kind: str = "r") -> str:
        result = self.register(kind)
        self.emit(opcode, result, *operands)
        return result

    def label(self) -> str:
        self.labels += 1
        return f"L{self.labels}"

    def place(self, label: str) -> None:
        self.lines.append(f"{'  ' * (self.indent - 1)}{label}:")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.indent += 1
        yield
        self.indent -= 1

    @contextmanager
    def at_start(self) -> Iterator[None]:
        outer = self.lines, self.indent
        self.lines, self.indent = self.prologue, 1
        yield
        self.lines, self.indent = outer

    def output(self, name: str, size: int) -> str:
        """A register with the address of a region of the output buffer, which is zero at first, by any pointer."""
        if name not in self.regions:
            self.regions[name] = self.output_bytes
            self.output_bytes += (size + 63) // 64 * 64
        way = self.weighted(((6, "start"), (2, "end"), (1, "biased")))
        if way == "end":
            return self.compute("add.s64", "%end", f"{self.regions[name]}-{OUTPUT_BYTES}", kind="d")
        base, bias = ("%biased", BIAS) if way == "biased" else ("%output", 0)
        return self.compute("add.s64", base, self.regions[name] + bias, kind="d")
