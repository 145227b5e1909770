"""Sessions of `heddle debug`, in real gdb."""

import os
import pty
import re
import select
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness import ROOT, Heddle, clean_environment

SCENE = ROOT / "tests/tools/debug/debug_scene.cu"


def at(word: str) -> str:
    lines = enumerate(SCENE.read_text().splitlines(), 1)
    return next(f"{SCENE.name}:{number}" for number, line in lines if line.endswith(f"// {word}"))


def session(heddle: Heddle, *arguments: object, status: int = 0) -> Callable[..., None]:
    """Runs pairs of a command and a pattern that its output must have."""

    def run(*steps: tuple[str, str]) -> None:
        commands = [word for command, _ in steps for word in ("--ex", "echo @@\\n", "--ex", command)]
        shell = ("sh", "-c", 'exec "$@" 2>&1', "sh", heddle.command)
        output = heddle.execute(*shell, "debug", "--batch", *commands, *arguments, status=status).stdout
        assert "Python Exception" not in output
        for (command, pattern), answer in zip(steps, output.split("@@\n")[1:], strict=True):
            assert re.search(pattern, answer, re.DOTALL), f"{command}\n{output}"

    return run


def test_variables_threads_and_stepping(heddle: Heddle) -> None:
    session(heddle, SCENE)(
        (f"break {at('STORE')}", "from the launch of its kernel"),
        ("run", r"STORE.*block \(0,0,0\), thread \(0,0,0\)"),
        ("print value", "= 1000"),
        ("print in[1]@2", "= {1001, 1002}"),
        ("print table", "= {10, 20, 30, 40}"),
        ("print scale", "factor = 2, bias = 0.5"),
        ("print gridDim", "x = 4, y = 1"),
        ("info cuda threads", rf"\(31,0,0\) +31 +ready +{at('STORE')}.*32 +not started"),
        ("cuda thread 5", "STORE"),
        ("print threadIdx.x", "= 5"),
        ("set var value = 77", ""),
        ("cuda thread 64", r"no thread \(64,0,0\)"),
        # The other lanes pass the breakpoint meanwhile.
        ("next", "spare"),
        ("print tile[4]@3", "= {1004, 77, 1006}"),
        ("next", "BARRIER"),
        ("print spare[2]", "= 501"),
        ("next", "int pair"),
        ("info cuda threads", rf"\*  \(0,0,0\) +\(5,0,0\).*32 +at a barrier +{at('BARRIER')}"),
        ("cuda warp 1 lane 2", "BARRIER"),
        ("print i", "= 34"),
        ("cuda thread 5", "int pair"),
        ("next 2", "CALL"),
        ("step", "MULTIPLY"),
        ("backtrace", r"scaled.*1058.*reverse"),
        ("cuda thread 9", "MULTIPLY"),
        ("up", "CALL"),
        ("print i", "= 9"),
        ("cuda thread 5", "MULTIPLY"),
        ("set var cell = 9", ""),
        ("finish", "CALL"),
        ("print tile[58]", "= 9"),
        ("cuda block 2 thread 40", "CALL"),
        ("print i", "= 168"),
        ("info cuda blocks", r"\*  \(2,0,0\)"),
        ("cuda block 0", "has already run"),
    )


def test_breaks_for_one_thread_and_stops_at_a_fault(heddle: Heddle) -> None:
    session(heddle, SCENE, "--", 100_000_000, status=7)(
        ("info cuda threads", "has not stopped in a kernel"),
        (f"cuda break {at('RESULT')} block 1 thread 7", "Breakpoint 1"),
        ("run", r"block \(1,0,0\), thread \(7,0,0\)"),
        ("print pair", "= {2260, 2240}"),
        # The other threads never stopped for the condition.
        ("print heddle_state[0]@2", "= {2, 7}"),
        (f"tbreak {at('RESULT')} if i == 100", "breakpoint 2"),
        ("continue", r"block \(1,0,0\), thread \(36,0,0\)"),
        ("continue", r"CUDA fault in block \(0,0,0\), thread \(1,0,0\): illegal address.*POKE"),
        ("print stride", "= 100000000"),
        ("continue", "first 2126"),
    )


def test_stops_at_the_checkers_finding(heddle: Heddle) -> None:
    session(heddle, "--check", SCENE, "--", 40)(
        (f"break {at('LAUNCH')}", "Breakpoint 1"),
        ("run", "main.*LAUNCH"),
        ("continue", r"error\[out-of-bounds\].*element 280 of 256.*POKE"),
        ("print threadIdx.x", "= 7"),
    )


def test_missing_gdb_is_named(heddle: Heddle, tmp_path: Path) -> None:
    assert "needs gdb; install it" in heddle("debug", SCENE, env={"PATH": tmp_path}, status=2).stderr


def test_stepping_and_cuda_gdbs_habits_at_a_real_prompt(heddle: Heddle) -> None:
    ours, theirs = pty.openpty()
    command, environment = [str(heddle.command), "debug", str(SCENE)], clean_environment() | {"TERM": "dumb"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as gdb:

        def answer_to(line: str) -> str:
            os.write(ours, line.encode())
            shown = ""
            while not shown.endswith("(gdb) "):
                assert select.select([ours], [], [], 300)[0], shown
                shown += os.read(ours, 1 << 16).decode()
            assert "Python Exception" not in shown
            return shown

        try:
            answer_to("")
            answer_to("set height 0\n")
            answer_to("set cuda break_on_launch application\n")
            assert "[In CUDA block (0,0,0), thread (0,0,0)]" in answer_to("run\n")
            for _ in range(2):
                assert re.search(r"\n\d+\t", answer_to("next\n"))
            assert "= 32" in answer_to("print warpSize\n")
            assert re.search(r"\* +0 +0xffffffff.*\n +1 +0x00000000", answer_to("info cuda warps\n"))
            assert re.search(r"31 +\(31,0,0\) +ready", answer_to("info cuda lanes\n"))
            assert re.search(r"\* +0 +\(0,0,0\) +2", answer_to("info cuda sms\n"))
            assert "H100" in answer_to("info cuda devices\n")
        finally:
            gdb.kill()
            os.close(ours)
            os.close(theirs)
