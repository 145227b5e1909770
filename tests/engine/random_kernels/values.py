"""Random 32-bit values and conditions. PTX fixes every result bit for bit."""

from collections.abc import Callable

from writer import Level, Scope, Writer

INPUT_BYTES = 1 << 18
CONSTANTS = (
    0,
    1,
    1,
    2,
    3,
    4,
    5,
    7,
    8,
    15,
    16,
    17,
    31,
    32,
    33,
    100,
    255,
    0x7FFFFFF0,
    0x80000000,
    0xFFFFFFF0,
    0xFFFFFFFF,
)
BINARY = (
    *("add.s32",) * 5,
    *("sub.s32", "mul.lo.s32", "and.b32", "xor.b32") * 2,
    *("or.b32", "min.s32", "min.u32", "max.s32", "max.u32", "mul.hi.u32", "mul.hi.s32"),
)


def special(w: Writer, name: str) -> str:
    return w.compute("mov.u32", name)


def constant(w: Writer, number: int) -> str:
    return w.compute("mov.b32", number)


def leaf(w: Writer, scope: Scope, level: Level) -> str:
    names = ["%small", "%large", "%ctaid.x", "%ctaid.y", "%ntid.x", "%nctaid.x"]
    names += [loop.counter for loop in scope.loops if loop.level >= level] * 2
    if level <= Level.WARP:
        names += ["%warp"] * 3
    if level <= Level.MASK:
        names += ["%tid.x", "%tid.x", "%tid.y", "%tid.z", "%laneid", "%thread", "%global"]
        names += [w.variable() for _ in range(12)]
    return constant(w, w.pick(*CONSTANTS)) if w.chance(0.2) else special(w, w.pick(*names))


def binary(w: Writer, operand: Callable[[], str]) -> str:
    return w.compute(w.pick(*BINARY), operand(), w.pick(*CONSTANTS) if w.chance(0.3) else operand())


def shift(w: Writer, operand: Callable[[], str]) -> str:
    count = w.pick(1, 2, 3, 4, 5, 16, 31) if w.chance(0.7) else w.compute("and.b32", operand(), 63)
    return w.compute(w.pick("shl.b32", "shr.u32", "shr.s32"), operand(), count)


def divide(w: Writer, operand: Callable[[], str]) -> str:
    divisor = (
        w.pick(2, 3, 8, 16, 32) if w.chance(0.6) else w.compute("add.s32", w.compute("and.b32", operand(), 255), 1)
    )
    return w.compute(w.pick("div.u32", "div.s32", "rem.u32", "rem.s32"), operand(), divisor)


def count_bits(w: Writer, operand: Callable[[], str]) -> str:
    return w.compute(w.pick("popc.b32", "clz.b32", "brev.b32", "not.b32", "neg.s32"), operand())


def through_64_bits(w: Writer, operand: Callable[[], str]) -> str:
    extended = w.compute(w.pick("cvt.s64.s32", "cvt.u64.u32"), operand(), kind="d")
    product = w.compute(w.pick("mul.wide.s32", "mul.wide.u32"), operand(), w.pick(*CONSTANTS[1:17]), kind="d")
    mixed = w.compute(w.pick("add.s64", "sub.s64", "mul.lo.s64", "max.s64"), extended, product, kind="d")
    return w.compute("cvt.u32.u64", w.compute("shr.s64", mixed, w.pick(0, 5, 32), kind="d"))


def through_16_bits(w: Writer, operand: Callable[[], str]) -> str:
    left, right = (w.compute("cvt.u16.u32", operand(), kind="h") for _ in range(2))
    mixed = w.compute(w.pick("add.s16", "mul.lo.s16", "min.s16"), left, right, kind="h")
    return w.compute(w.pick("cvt.s32.s16", "cvt.u32.u16"), mixed)


def through_floats(w: Writer, operand: Callable[[], str]) -> str:
    name, kind = w.pick(("f32", "f"), ("f32", "f"), ("f64", "g"))
    left, right = (w.compute(f"cvt.rn.{name}.{w.pick('s32', 'u32')}", operand(), kind=kind) for _ in range(2))
    opcode = w.pick("add.rn", "mul.rn", "min", "fma.rn")
    mixed = w.compute(f"{opcode}.{name}", left, right, *[left] * (opcode == "fma.rn"), kind=kind)
    return w.compute(f"cvt.{w.pick('rzi', 'rni', 'rmi')}.{w.pick('s32', 'u32')}.{name}", mixed)


def compare_halves(w: Writer, operand: Callable[[], str]) -> str:
    """Any bits, so NaNs too."""
    left, right = (w.compute("cvt.f32.f16", w.compute("cvt.u16.u32", operand(), kind="h"), kind="f") for _ in range(2))
    return w.compute("selp.b32", 5, 8, w.compute(f"setp.{w.pick('lt', 'geu', 'eq', 'nan')}.f32", left, right, kind="p"))


def chain_on_halves(w: Writer, operand: Callable[[], str]) -> str:
    pair = operand()
    for _ in range(w.pick(2, 3)):
        pair = w.compute(w.pick("add.rn.f16x2", "mul.rn.f16x2"), pair, operand())
    return pair


def dot_bytes(w: Writer, operand: Callable[[], str]) -> str:
    sides = [w.compute("and.b32", operand(), 0x7F0F7F7F) if w.chance(0.3) else operand() for _ in range(2)]
    return w.compute(f"dp4a.{w.pick('s32', 'u32')}.{w.pick('s32', 'u32')}", *sides, operand())


def select(w: Writer, operand: Callable[[], str]) -> str:
    return w.compute("selp.b32", operand(), operand(), compare(w, operand))


def look_up(w: Writer, operand: Callable[[], str]) -> str:
    offset = w.compute("mul.wide.u32", w.compute("and.b32", operand(), 1023), 4, kind="d")
    return w.compute("ld.global.u32", f"[{w.compute('add.s64', '%input', offset, kind='d')}]")


def compare(w: Writer, operand: Callable[[], str]) -> str:
    """Comes out both ways often, as a comparison of two random words would not."""
    left = operand()
    if w.chance(0.55):
        return w.compute(
            w.pick("setp.eq.b32", "setp.ne.b32"), w.compute("and.b32", left, w.pick(1, 2, 3, 6)), 0, kind="p"
        )
    right = operand() if w.chance(0.5) else w.pick(0, 1, 2, 5, 16, 20, 32, 40)
    return w.compute(f"setp.{w.pick('lt', 'le', 'gt', 'ge', 'eq', 'ne')}.{w.pick('s32', 'u32')}", left, right, kind="p")


OPERATIONS = (
    (10, binary),
    (3, shift),
    (1.5, divide),
    (1, count_bits),
    (1.5, through_64_bits),
    (0.5, through_16_bits),
    (1, through_floats),
    (0.3, compare_halves),
    (0.6, dot_bytes),
    (0.3, chain_on_halves),
    (1.5, select),
    (1.5, look_up),
)


def value(w: Writer, scope: Scope, level: Level = Level.THREAD, depth: int = 2) -> str:
    """A register whose value is equal at least within `level`."""

    def write() -> str | None:
        own = max(level, w.pick(Level.WARP, Level.BLOCK)) if w.chance(0.15) else level
        if depth == 0 or w.chance(0.35):
            return leaf(w, scope, own)
        return w.weighted(OPERATIONS)(w, lambda: value(w, scope, own, depth - 1))

    return w.part(write, None) or constant(w, 1)


def condition(w: Writer, scope: Scope, level: Level = Level.THREAD) -> str:
    first = compare(w, lambda: value(w, scope, level, 1))
    if w.chance(0.85):
        return first
    return w.compute(w.pick("and.pred", "or.pred"), first, compare(w, lambda: value(w, scope, level, 0)), kind="p")


def index(w: Writer, scope: Scope, limit: int) -> str:
    """A register with a number below `limit`: mostly affine in the thread's index, as programs have them."""
    if w.chance(0.3):
        return w.compute("rem.u32", value(w, scope), limit)
    x, y, z = w.block
    terms = [("%tid.x", x - 1), ("%tid.y", y - 1), ("%tid.z", z - 1), ("%laneid", 31), ("%small", 7), ("%warp", 31)]
    terms += [("%tid.x", x - 1), ("%thread", w.block_threads - 1), ("%global", w.grid_threads - 1)]
    terms += [(loop.counter, 8) for loop in scope.loops]
    total, most = constant(w, 0), 0
    for name, largest in w.random.sample(terms, w.pick(1, 1, 2, 3)):
        factor = w.pick(1, 1, 1, 1, 2, 3, x, 33)
        if most + largest * factor < limit:
            total, most = w.compute("mad.lo.s32", special(w, name), factor, total), most + largest * factor
    return w.compute("sub.s32", limit - 1, total) if w.chance(0.1) else total


def keep(w: Writer, result: str) -> None:
    """Lets a result reach the output."""
    target = w.variable()
    if w.chance(0.35):
        w.emit("mov.b32", target, result)
    else:
        w.emit("mad.lo.s32", target, target, w.pick(1, 1, 31), result)
