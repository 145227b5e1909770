"""Random statements in which a thread works on many registers at once."""

from accesses import OWN_BYTES, Place, Width, load, own_bytes, store
from cooperation import barrier
from values import constant, keep, value
from writer import Level, Scope, Writer

SIDE = 4


def multiply_tile(w: Writer, scope: Scope) -> None:
    """Sums of products in a loop of known length, which outlive a barrier where there can be one."""

    def as_float(word: str) -> str:
        return w.compute("cvt.rn.f32.u32", w.compute("and.b32", word, 255), kind="f")

    sums = [as_float(w.variable()) for _ in range(SIDE * SIDE)]
    seeds = [value(w, scope, depth=0) for _ in range(2 * SIDE)]
    may_wait = scope.level == Level.BLOCK
    if may_wait and w.chance(0.7):
        barrier(w, scope)
    counter, head = constant(w, 0), w.label()
    w.place(head)
    factors = [as_float(w.compute("mad.lo.s32", counter, 7 + at, seed)) for at, seed in enumerate(seeds)]
    for at, total in enumerate(sums):
        w.emit("fma.rn.f32", total, factors[at // SIDE], factors[SIDE + at % SIDE], total)
    w.emit("add.s32", counter, counter, 1)
    w.emit(f"@{w.compute('setp.lt.u32', counter, w.pick(2, 4, 6, 8, 12), kind='p')} bra", head)
    if w.chance(0.3):
        # The last link of each chain stands past a branch.
        for at, total in enumerate(sums):
            w.emit("fma.rn.f32", total, factors[at % SIDE], factors[SIDE], total)
        past = w.label()
        w.emit(f"@{w.compute('setp.lt.u32', seeds[0], seeds[1], kind='p')} bra", past)
        keep(w, seeds[2])
        w.place(past)
        for at, total in enumerate(sums):
            w.emit("fma.rn.f32", total, factors[at // SIDE], factors[-1], total)
    if may_wait and w.chance(0.7):
        barrier(w, scope)
    for total in sums:
        keep(w, w.compute("cvt.rzi.u32.f32", total))


def store_row(w: Writer, scope: Scope) -> None:
    """Neighbouring stores, which fill a part of the thread's own bytes."""
    width = w.pick(Width(32), Width(32), Width(32, 2), Width(32, 4), Width(64))
    own, slots = own_bytes(w, w.pick(".global", ".shared")), OWN_BYTES // width.size
    places = [Place(own.space, f"{own.address}+{slot * width.size}") for slot in range(slots)]
    for place in places[:: w.pick(1, 1, -1)][: w.random.randint(2, slots)]:
        store(w, scope, place, width)
    keep(w, load(w, w.pick(*places), width))
