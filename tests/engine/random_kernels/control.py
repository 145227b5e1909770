"""Random control flow around the other statements. Every loop ends, and no thread waits for one that never comes."""

from collections.abc import Callable
from dataclasses import replace

import accesses
import cooperation
import tiles
from values import condition, constant, keep, value
from writer import VARIABLES, Level, Loop, Scope, Writer

MAX_DEPTH = 4
MAX_LOOPS = 3
Statement = Callable[[Writer, Scope], None]


def choose_level(w: Writer, scope: Scope) -> Level:
    return w.pick(Level.THREAD, Level.THREAD, Level.MASK, Level.WARP, Level.BLOCK, max(scope.level, Level.WARP))


def narrowed(w: Writer, scope: Scope, level: Level, predicate: str) -> Scope:
    """The scope of the threads in which the predicate holds."""
    inner = replace(scope, level=min(scope.level, level), depth=scope.depth + 1)
    return replace(inner, mask=cooperation.ballot(w, scope, predicate)) if inner.level == level == Level.MASK else inner


def assign(w: Writer, scope: Scope) -> None:
    if w.chance(0.15):
        result = value(w, scope)
        w.emit(f"@{condition(w, scope)} mov.b32", w.variable(), result)
    else:
        keep(w, value(w, scope))


def branch(w: Writer, scope: Scope) -> None:
    level = choose_level(w, scope)
    taken, other, end = condition(w, scope, level), w.label(), w.label()
    scopes = [narrowed(w, scope, level, taken)]
    if w.chance(0.5):
        scopes.append(narrowed(w, scope, level, w.compute("not.pred", taken, kind="p")))
    w.emit(f"@!{taken} bra", other)
    if scopes[0].level == Level.THREAD and w.chance(0.25):  # As `a && b` has it: a second way to the other side.
        w.emit(f"@{condition(w, scope)} bra", other)
    body(w, scopes[0])
    w.emit("bra", end)
    w.place(other)
    for inner in scopes[1:]:
        body(w, inner)
    w.place(end)


def loop(w: Writer, scope: Scope) -> None:
    bound_level = choose_level(w, scope)
    level = Level.THREAD if w.chance(0.25) else min(scope.level, bound_level)
    turns = w.compute(
        "add.s32", w.compute("and.b32", value(w, scope, bound_level, 1), w.pick(1, 3, 3, 5)), w.pick(0, 1, 2)
    )
    this = Loop(level, constant(w, 0), w.label(), w.label())
    inner = Scope(level, scope.mask, (*scope.loops, this), scope.depth + 1)
    if level == Level.MASK:
        inner = replace(inner, mask=w.compute("mov.b32", scope.mask))
    head, middle, tests_first = w.label(), w.label(), level == Level.MASK or w.chance(0.5)

    if level == Level.THREAD and w.chance(0.08):  # A second entry makes the flow irreducible.
        w.emit(f"@{condition(w, scope)} bra", middle)
    w.place(head)
    if tests_first:
        goes_on = w.compute("setp.lt.u32", this.counter, turns, kind="p")
        if level == Level.MASK:
            w.emit("vote.sync.ballot.b32", inner.mask, goes_on, inner.mask)
        w.emit(f"@!{goes_on} bra", this.end)
    body(w, inner)
    w.place(middle)
    body(w, inner, w.pick(0, 0, 1))
    w.place(this.next_turn)
    w.emit("add.s32", this.counter, this.counter, 1)
    w.emit("bra" if tests_first else f"@{w.compute('setp.lt.u32', this.counter, turns, kind='p')} bra", head)
    w.place(this.end)
    if w.chance(0.5):
        keep(w, this.counter)


def jump(w: Writer, scope: Scope) -> None:
    """`break` or `continue`, out of any number of loops. Threads that run a loop together leave it together."""
    targets = [each for each in scope.loops if each.level != Level.MASK and each.level <= scope.level]
    if targets:
        target = w.pick(*targets, targets[-1])
        w.emit(f"@{condition(w, scope, target.level)} bra", w.pick(target.end, target.next_turn))


def finish(w: Writer) -> None:
    for number in range(VARIABLES):
        results = accesses.Place(".global", w.output(f"variable {number}", w.grid_threads * 4))
        w.emit("st.global.u32", f"[{accesses.element(w, results, '%global', 4).address}]", f"%v{number}")
    w.emit("ret")


def leave_early(w: Writer, scope: Scope) -> None:
    level, stay = choose_level(w, scope), w.label()
    w.emit(f"@!{w.compute('and.pred', condition(w, scope, level), condition(w, scope, level), kind='p')} bra", stay)
    with w.nested():
        if w.chance(0.4):
            finish(w)
        else:
            w.emit("ret")
    w.place(stay)


# The weight of each statement, and the least level of a scope that may have it.
SIMPLE: tuple[tuple[float, Level, Statement], ...] = (
    (6, Level.THREAD, assign),
    (3, Level.THREAD, accesses.read_input),
    (2, Level.THREAD, accesses.read_in_pattern),
    (1, Level.THREAD, accesses.read_column),
    (4, Level.THREAD, accesses.access_own),
    (0.6, Level.THREAD, tiles.store_row),
    (0.25, Level.THREAD, tiles.multiply_tile),
    (0.6, Level.THREAD, accesses.atomic_on_own),
    (1, Level.THREAD, accesses.add_then_read),
    (0.8, Level.THREAD, accesses.count_globally),
    (0.5, Level.THREAD, accesses.count_in_block),
    (0.3, Level.THREAD, accesses.draw_ticket),
    (0.3, Level.THREAD, cooperation.count_active_lanes),
    (0.12, Level.THREAD, cooperation.take_lock),
    (0.25, Level.THREAD, cooperation.wait_for_next_block),
    (0.6, Level.THREAD, leave_early),
    (2, Level.MASK, cooperation.shuffle),
    (1, Level.MASK, cooperation.vote),
    (0.6, Level.MASK, cooperation.match_or_reduce),
    (2.5, Level.WARP, cooperation.exchange),
    (0.7, Level.BLOCK, cooperation.barrier),
    (0.7, Level.BLOCK, cooperation.read_tally),
)


def statement(w: Writer, scope: Scope) -> None:
    choices = [(weight, write) for weight, level, write in SIMPLE if scope.level >= level]
    if scope.loops:
        choices.append((4, jump))
    if scope.depth < MAX_DEPTH:
        choices.append((9 / (1 + scope.depth / 2), branch))
        if len(scope.loops) < MAX_LOOPS:
            choices.append((6 / (1 + scope.depth), loop))
    w.weighted(choices)(w, scope)


def body(w: Writer, scope: Scope, count: int | None = None) -> None:
    with w.nested():
        for _ in range(w.pick(1, 1, 2, 2, 3) if count is None else count):
            w.part(lambda: statement(w, scope), None)
