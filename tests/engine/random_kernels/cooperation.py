"""Random statements in which threads work together. Each needs a scope of at least some level."""

from accesses import SHARED_ROW_BYTES, WIDTHS, Place, array, element, load, store
from values import condition, constant, index, keep, special, value
from writer import Level, Scope, Writer


def ballot(w: Writer, scope: Scope, predicate: str) -> str:
    return w.compute("vote.sync.ballot.b32", predicate, scope.mask)


def in_two_places(w: Writer, scope: Scope, opcode: str, *operands: object) -> None:
    """Threads reach the same operation on two sides of a branch."""
    other, end = w.label(), w.label()
    w.emit(f"@{condition(w, scope)} bra", other)
    w.emit(opcode, *operands)
    keep(w, value(w, scope, depth=0))
    w.emit("bra", end)
    w.place(other)
    keep(w, value(w, scope, depth=0))
    w.emit(opcode, *operands)
    w.place(end)


def shuffle(w: Writer, scope: Scope) -> None:
    mode, source_of = w.pick(("idx", None), ("bfly", "xor.b32"), ("down", "add.s32"), ("up", "sub.s32"))
    amount = constant(w, w.pick(0, 1, 2, 4, 16)) if w.chance(0.6) else w.compute("and.b32", value(w, scope), 31)
    result = w.register()
    operands = (result, value(w, scope, depth=1), amount, 0 if mode == "up" else 31, scope.mask)
    if w.chance(0.08):
        in_two_places(w, scope, f"shfl.sync.{mode}.b32", *operands)
    else:
        w.emit(f"shfl.sync.{mode}.b32", *operands)
    # What comes from a lane that takes no part is undefined, so it is dropped.
    present = ballot(w, scope, w.compute("setp.eq.b32", 0, 0, kind="p"))
    source = w.compute(source_of, special(w, "%laneid"), amount) if source_of else amount
    keep(w, w.compute("mul.lo.s32", result, w.compute("and.b32", w.compute("shr.u32", present, source), 1)))


def vote(w: Writer, scope: Scope) -> None:
    mode = w.pick("ballot", "ballot", "any", "all", "uni")
    if mode == "ballot":
        keep(w, ballot(w, scope, condition(w, scope)))
    else:
        keep(
            w,
            w.compute("selp.b32", 7, 2, w.compute(f"vote.sync.{mode}.pred", condition(w, scope), scope.mask, kind="p")),
        )


def match_or_reduce(w: Writer, scope: Scope) -> None:
    opcode = w.pick(
        "match.any.sync.b32", *(f"redux.sync.{name}" for name in ("add.s32", "min.s32", "max.u32", "xor.b32"))
    )
    keep(w, w.compute(opcode, value(w, scope, depth=1), scope.mask))


def count_active_lanes(w: Writer, _scope: Scope) -> None:
    """The first of the lanes that happen to be together counts for them all."""
    active = w.compute("activemask.b32")
    below = w.compute("and.b32", active, special(w, "%lanemask_lt"))
    total, count = w.output("active lanes", 4), w.compute("popc.b32", active)
    w.emit(f"@{w.compute('setp.eq.b32', below, 0, kind='p')} red.global.add.u32", f"[{total}]", count)


def take_lock(w: Writer, _scope: Scope) -> None:
    """A few threads add to a plain word under a spin lock."""
    lock, spin, end = w.output("lock", 8), w.label(), w.label()
    w.emit(f"@{w.compute('setp.ne.b32', w.compute('rem.u32', '%thread', 13), 0, kind='p')} bra", end)
    w.place(spin)
    held = w.compute("atom.acquire.gpu.global.cas.b32", f"[{lock}]", 0, 1)
    w.emit(f"@{w.compute('setp.ne.b32', held, 0, kind='p')} bra", spin)
    w.emit("st.global.u32", f"[{lock}+4]", w.compute("add.s32", w.compute("ld.global.u32", f"[{lock}+4]"), "%thread"))
    w.emit("st.release.gpu.global.u32", f"[{lock}]", 0)
    w.place(end)


def wait_for_next_block(w: Writer, scope: Scope) -> None:
    """Each block raises its flag first of all. Any later one may have to start before this one can go on."""

    def flag_of(block: str) -> str:
        return f"[{element(w, Place('.global', w.output('flags', w.blocks * 4)), block, 4).address}]"

    if "flags" not in w.regions:
        with w.at_start():
            w.emit("st.release.gpu.global.u32", flag_of("%block"), w.compute("add.s32", "%block", 1))
    flag, spin = flag_of(w.compute("rem.u32", w.compute("add.s32", "%block", 1), w.blocks)), w.label()
    w.place(spin)
    way = w.pick("atom", "ld.acquire.gpu", "ld.volatile", "ld")
    if way == "ld":
        w.emit("membar.gl")
    seen = w.compute("atom.global.max.u32", flag, 0) if way == "atom" else w.compute(f"{way}.global.u32", flag)
    is_down = w.compute("setp.eq.b32", seen, 0, kind="p")
    if scope.level == Level.BLOCK and w.chance(0.5):
        is_down = w.compute("bar.red.or.pred", 0, is_down, kind="p")
    elif scope.level >= Level.WARP and w.chance(0.5):
        is_down = w.compute("vote.sync.any.pred", is_down, scope.mask, kind="p")
    w.emit(f"@{is_down} bra", spin)
    keep(w, seen)


def barrier(w: Writer, scope: Scope) -> None:
    kind = w.weighted(((12, "plain"), (1.5, "count"), (0.7, "named"), (0.7, "divergent")))
    if kind == "count":
        keep(w, w.compute("bar.red.popc.u32", 0, condition(w, scope)))
    elif kind == "divergent":
        in_two_places(w, scope, "barrier.sync", 0)
    else:
        w.emit("bar.sync", 0 if kind == "plain" else w.pick(1, 15))


def exchange(w: Writer, scope: Scope) -> None:
    """Each thread writes its element of a shared row, and reads another's."""
    in_block = scope.level == Level.BLOCK and w.chance(0.8)
    name = "block_row" if in_block else "warp_row"
    width = w.pick(*(each for each in WIDTHS if each.size <= SHARED_ROW_BYTES))
    stride = w.pick(width.size, SHARED_ROW_BYTES) if in_block else SHARED_ROW_BYTES

    def wait() -> None:
        if in_block:
            barrier(w, scope)
        else:
            w.emit("bar.warp.sync", scope.mask)

    store(w, scope, element(w, array(w, ".shared", name, SHARED_ROW_BYTES), "%thread", stride), width)
    wait()
    if in_block:
        other = index(w, scope, w.block_threads)
    else:
        other = w.compute("min.u32", w.compute("mad.lo.s32", "%warp", 32, index(w, scope, 32)), w.block_threads - 1)
    keep(w, load(w, element(w, array(w, ".shared", name, SHARED_ROW_BYTES), other, stride), width))
    wait()


def read_tally(w: Writer, scope: Scope) -> None:
    barrier(w, scope)
    keep(
        w, load(w, element(w, array(w, ".shared", "tally", 4), index(w, scope, min(w.block_threads, 40)), 4), WIDTHS[0])
    )
    barrier(w, scope)
