"""Random accesses to memory. No two threads race, and no result depends on the order of atomics."""

from dataclasses import dataclass

from values import INPUT_BYTES, index, keep, value
from writer import Scope, Writer

OWN_BYTES = 32
COUNTERS = 8
SHARED_ROW_BYTES = 8


@dataclass(frozen=True)
class Width:
    bits: int
    count: int = 1

    @property
    def size(self) -> int:
        return self.bits // 8 * self.count


WIDTHS = (
    *[Width(32)] * 5,
    Width(8),
    Width(16),
    Width(64),
    Width(32, 2),
    Width(32, 4),
    Width(64, 2),
    Width(8, 4),
    Width(16, 2),
)


@dataclass(frozen=True)
class Place:
    space: str  # Such as ".shared", or empty for a generic address.
    address: str


def operand_of(registers: list[str]) -> str:
    return registers[0] if len(registers) == 1 else "{" + ", ".join(registers) + "}"


def suffix(width: Width, sign: str) -> str:
    return f"{f'.v{width.count}' if width.count > 1 else ''}.{sign}{width.bits}"


def load(w: Writer, place: Place, width: Width) -> str:
    kind = "d" if width.bits == 64 else "h" if width.bits < 32 and width.count > 1 else "r"
    registers = [w.register(kind) for _ in range(width.count)]
    w.emit(f"ld{place.space}{suffix(width, w.pick('u', 's'))}", operand_of(registers), f"[{place.address}]")
    if kind == "d":
        registers = [w.compute("cvt.u32.u64", w.compute("shr.u64", each, 13, kind="d")) for each in registers]
    elif kind == "h":
        registers = [w.compute("cvt.u32.u16", each) for each in registers]
    result = registers[0]
    for other in registers[1:]:
        result = w.compute("mad.lo.s32", result, 3, other)
    return result


def store(w: Writer, scope: Scope, place: Place, width: Width) -> None:
    registers = [value(w, scope, depth=1 if width.count == 1 else 0) for _ in range(width.count)]
    if width.bits == 64:
        registers = [w.compute("mul.wide.s32", each, 100003, kind="d") for each in registers]
    elif width.bits < 32:
        registers = [w.compute("cvt.u16.u32", each, kind="h") for each in registers]
    w.emit(f"st{place.space}{suffix(width, 'u')}", f"[{place.address}]", operand_of(registers))


def element(w: Writer, base: Place, position: str, size: int) -> Place:
    if base.address.startswith("%r"):
        return Place(base.space, w.compute("mad.lo.s32", position, size, base.address))
    offset = w.compute(w.pick("mul.wide.s32", "mul.wide.u32"), position, size, kind="d")
    return Place(base.space, w.compute("add.s64", base.address, offset, kind="d"))


def array(w: Writer, space: str, name: str, share: int, generic: bool = False) -> Place:
    """A shared array with `share` bytes for each thread, or a local one of that size. It is zero at first."""
    if name not in w.arrays:
        w.arrays.add(name)
        w.declarations.append(
            f"{space} .align 16 .b8 {name}[{share * (w.block_threads if space == '.shared' else 1)}];"
        )
        with w.at_start():
            start = w.compute("mov.u32", name)
            if space == ".shared":
                start = w.compute("mad.lo.s32", "%thread", share, start)
            for offset in range(0, share, 4):
                w.emit(f"st{space}.u32", f"[{start}+{offset}]", 0)
    if not generic and w.chance(0.5):
        return Place(space, w.compute("mov.u32", name))
    address = w.compute("mov.u64", name, kind="d")
    if not generic and w.chance(0.7):
        return Place(space, address)
    return Place("", w.compute(f"cvta{space}.u64", address, kind="d"))


def output(w: Writer, name: str, size: int, generic: bool = False) -> Place:
    return Place("" if generic or w.chance(0.2) else ".global", w.output(name, size))


def own_bytes(w: Writer, space: str, generic: bool = False) -> Place:
    """OWN_BYTES that no other thread touches. Large blocks have no room for them in shared memory."""
    if space == ".local":
        return array(w, space, "own_local", OWN_BYTES, generic)
    if space == ".shared" and w.block_threads <= 256:
        return element(w, array(w, space, "own_shared", OWN_BYTES, generic), "%thread", OWN_BYTES)
    return element(w, output(w, "own bytes", w.grid_threads * OWN_BYTES, generic), "%global", OWN_BYTES)


def own_place(w: Writer, scope: Scope, width: Width) -> Place:
    kind = w.pick("rows", "rows", ".global", ".shared", ".shared", ".local", ".local", "either")
    if kind == "rows":
        position = w.compute("mad.lo.s32", index(w, scope, 2), w.grid_threads, "%global")
        return element(w, output(w, f"rows of {width.size}", 2 * w.grid_threads * width.size), position, width.size)
    if kind == "either":
        first, second = (own_bytes(w, space, True) for space in w.random.sample([".global", ".shared", ".local"], 2))
        odd = w.compute("setp.ne.b32", w.compute("and.b32", value(w, scope, depth=0), 1), 0, kind="p")
        base = Place("", w.compute("selp.b64", first.address, second.address, odd, kind="d"))
    else:
        base = own_bytes(w, kind)
    slots = OWN_BYTES // width.size
    slot = w.compute("mov.b32", w.random.randrange(slots)) if w.chance(0.4) else index(w, scope, slots)
    return element(w, base, slot, width.size)


def read_input(w: Writer, scope: Scope) -> None:
    width = w.pick(*WIDTHS)
    base = Place(w.pick(".global", ".global.nc", ""), "%input")
    keep(w, load(w, element(w, base, index(w, scope, INPUT_BYTES // width.size), width.size), width))


def read_column(w: Writer, scope: Scope) -> None:
    """A loop whose length and pitch are the launch's."""
    position, head = w.compute("mov.b32", index(w, scope, 1024)), w.label()
    left = w.compute("add.s32", "%small", w.pick(1, 9, 20))
    pitch = w.compute("mad.lo.s32", "%small", 32, 1)
    w.place(head)
    keep(w, load(w, element(w, Place(".global", "%input"), position, 4), WIDTHS[0]))
    w.emit("add.s32", position, position, pitch)
    w.emit("sub.s32", left, left, 1)
    w.emit(f"@{w.compute('setp.ne.s32', left, 0, kind='p')} bra", head)


def shared_table(w: Writer) -> Place:
    """16 bytes for each thread, which it writes before the first barrier, in its own place or a neighbour's."""
    if "table" not in w.arrays:
        w.arrays.add("table")
        w.declarations.append(f".shared .align 16 .b8 table[{16 * w.block_threads}];")
        with w.at_start():
            slot = w.compute("xor.b32", "%thread", w.pick(0, 1, 4, 8) if w.block_threads % 16 == 0 else 0)
            words = [w.compute("mad.lo.s32", "%global", 0x01030507 + 2 * word, "%large") for word in range(4)]
            place = element(w, Place(".shared", w.compute("mov.u32", "table")), slot, 16)
            w.emit("st.shared.v4.u32", f"[{place.address}]", operand_of(words))
            w.emit("bar.sync", 0)
    return Place(".shared", w.compute("mov.u32", "table"))


def read_in_pattern(w: Writer, scope: Scope) -> None:
    """Neighbouring elements, at an index made of two fields of the thread's own, as in a tiled product."""
    width = w.pick(*WIDTHS)
    base, size = (shared_table(w), 16 * w.block_threads) if w.chance(0.6) else (Place(".global", "%input"), INPUT_BYTES)
    count = min(w.pick(1, 2, 4, 5), size // width.size)
    room = size // width.size - count
    position = w.compute("mov.b32", 0)
    for _ in range(2):
        mask, stride = w.pick(1, 3, 7, 15, 31), w.pick(1, 1, 2, 4, 9, 33)
        if mask * stride <= room:
            room -= mask * stride
            field = w.compute("and.b32", w.compute("shr.u32", "%thread", w.random.randrange(5)), mask)
            position = w.compute("mad.lo.s32", field, stride, position)
    if w.chance(0.5):
        position = w.compute("add.s32", position, index(w, scope, 1 << min(room + 1, 8).bit_length() - 1))
    first = element(w, base, position, width.size)
    for step in w.random.sample(range(count), count):
        keep(w, load(w, Place(first.space, f"{first.address}+{step * width.size}"), width))


def access_own(w: Writer, scope: Scope) -> None:
    width = w.pick(*WIDTHS)
    if w.chance(0.7):
        store(w, scope, own_place(w, scope, width), width)
    if w.chance(0.7):
        keep(w, load(w, own_place(w, scope, width), width))


def atomic_on_own(w: Writer, scope: Scope) -> None:
    place = element(w, own_bytes(w, w.pick(".global", ".shared")), index(w, scope, OWN_BYTES // 4), 4)
    opcode = w.pick("add.u32", "exch.b32", "cas.b32", "inc.u32", "dec.u32", "min.s32", "max.u32", "xor.b32")
    operands = [value(w, scope, depth=0) for _ in range(2 if opcode == "cas.b32" else 1)]
    keep(w, w.compute(f"atom{place.space}.{opcode}", f"[{place.address}]", *operands))


def add_then_read(w: Writer, _scope: Scope) -> None:
    """Nothing takes the addition's result, but the thread must see it through any pointer."""

    def own_word(base: Place) -> Place:
        return element(w, base, "%global", 4)

    def any_word() -> Place:
        return own_word(Place(".global", "%neighbour") if w.chance(0.3) else output(w, "sums", w.grid_threads * 4))

    place = any_word()
    w.emit(f"red{place.space}.add.u32", f"[{place.address}]", w.pick("%thread", "%large", "1"))
    if w.chance(0.2):
        place = any_word()
        w.emit(f"st{place.space}.u32", f"[{place.address}]", w.variable())
    keep(w, load(w, any_word(), WIDTHS[0]))


def count_globally(w: Writer, scope: Scope) -> None:
    opcode = w.pick("add.u32", "add.u32", "add.u64", "add.f32", "min.s32", "max.u32", "or.b32", "xor.b32")
    place = element(w, output(w, opcode, COUNTERS * 8), index(w, scope, COUNTERS), 8)
    amount, kind = value(w, scope, depth=1), {"add.u64": "d", "add.f32": "f"}.get(opcode, "r")
    if kind == "d":
        amount = w.compute("cvt.s64.s32", amount, kind=kind)
    elif kind == "f":  # A sum of zeros and ones is exact in any order.
        amount = w.compute("cvt.rn.f32.u32", w.compute("and.b32", amount, 1), kind=kind)
    if w.chance(0.5):
        w.emit(f"red{place.space}.{opcode}", f"[{place.address}]", amount)
    else:
        w.compute(f"atom{place.space}.{opcode}", f"[{place.address}]", amount, kind=kind)


def count_in_block(w: Writer, scope: Scope) -> None:
    place = element(w, array(w, ".shared", "tally", 4), index(w, scope, min(w.block_threads, 40)), 4)
    w.compute(f"atom{place.space}.add.u32", f"[{place.address}]", value(w, scope, depth=1))


def draw_ticket(w: Writer, _scope: Scope) -> None:
    """Who gets which ticket is open, but the sum of their squares is not."""
    tickets = w.output("tickets", 8)
    ticket = w.compute("atom.global.add.u32", f"[{tickets}]", 3)
    w.emit("red.global.add.u32", f"[{tickets}+4]", w.compute("mul.lo.s32", ticket, ticket))
