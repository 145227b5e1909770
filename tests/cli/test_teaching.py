"""What a student meets in a terminal: NVIDIA's commands, hints, and the ways to end an endless kernel."""

import csv
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import ROOT, Built, Completed, Heddle, clean_environment

LAB = ROOT / "tests/cli/lab.cu"
Shell = Callable[..., Completed]


def at(word: str) -> str:
    lines = enumerate(LAB.read_text().splitlines(), 1)
    return next(f"lab.cu:{number}" for number, line in lines if line.endswith(f"// {word}"))


@pytest.fixture
def shell(heddle: Heddle, built: Built) -> Shell:
    """Runs a line under `heddle env`, in a folder that has ./lab."""
    (heddle.folder / "lab").symlink_to(built(LAB))
    setup = f'eval "$({shlex.quote(str(heddle.command))} env)"; '
    return lambda line, **options: heddle.execute("sh", "-c", setup + line, **options)


def test_sanitizer_has_nvidias_tools_defaults_and_statuses(shell: Shell) -> None:
    clean = shell("compute-sanitizer ./lab leak").stdout
    assert clean.startswith("========= COMPUTE-SANITIZER (heddle ")
    assert clean.endswith("========= ERROR SUMMARY: 0 errors\n")
    assert "ERROR SUMMARY: 1 error\n" in shell("compute-sanitizer --leak-check=full ./lab leak").stdout
    assert at("ACCESS") in shell("cuda-memcheck ./lab overrun").stdout
    shell("compute-sanitizer --error-exitcode 9 ./lab overrun", status=9)
    shell("compute-sanitizer --error-exitcode 9 ./lab status", status=7)
    assert "0 errors" in shell("compute-sanitizer ./lab race").stdout
    assert "RACECHECK SUMMARY: 0 hazards" in shell("compute-sanitizer --tool racecheck ./lab overrun").stdout
    logged = shell("compute-sanitizer --tool racecheck --log-file log ./lab race >out; test ! -s out && cat log")
    assert "error[data-race]" in logged.stdout


def test_ncu_chooses_launches_and_metrics(shell: Shell) -> None:
    sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"
    lines = shell(f"ncu --csv --metrics {sectors} -k regex:sca ./lab race").stdout.splitlines()
    assert "heddle" in lines[0]
    rows = csv.DictReader(line for line in lines if not line.startswith("=="))
    assert [(row["Kernel Name"], row["Metric Value"]) for row in rows] == [("scale", "2048"), ("scale", "16384")]
    saved = shell("ncu -s 1 -c 1 -o second ./lab status >&2; echo $?; ncu -i second.ncu-rep --set full").stdout
    assert saved.startswith("7\n")
    assert saved.count("scale (64, 1, 1)x(256, 1, 1)") == 1
    assert re.search(r"Global Load Sectors +sector/request +32\n", saved)
    assert "exists already" in shell("ncu -o second ./lab", status=2).stderr


def test_nsys_and_nvprof_sum_the_timeline(shell: Shell, heddle: Heddle) -> None:
    stats = shell("nsys profile --stats=true -t cuda,nvtx ./lab").stdout
    for name, count in (("work", 1), ("cudaMalloc", 1), ("scale", 2), (r"\[CUDA memcpy HtoD\]", 1)):
        assert re.search(rf"^ +[\d.]+ +\d+ +{count}( +\d+){{4}} +{name}$", stats, re.MULTILINE), stats
    sizes = shell("nsys stats --report cuda_gpu_mem_size_sum --format csv report1.nsys-rep").stdout
    assert next(csv.DictReader(sizes.splitlines()))["Total (MB)"] == "0.524"
    events = json.loads((heddle.folder / "report1.nsys-rep.json").read_text())["traceEvents"]
    work, kernel = (next(each for each in events if each["name"] == name) for name in ("work", "scale"))
    assert work["ts"] < kernel["ts"] < kernel["ts"] + kernel["dur"] < work["ts"] + work["dur"]
    assert re.search(r"GPU activities:.*HtoD.* scale\n.*API calls:", shell("nvprof ./lab").stderr, re.DOTALL)
    assert re.search(r"gld_efficiency +12.50", shell("nsys nvprof -m gld_efficiency ./lab").stderr)


def test_cuda_gdb_takes_gdbs_options(shell: Shell) -> None:
    session = shell("cuda-gdb -batch -ex run -ex 'info cuda kernels' --args ./lab wild")
    assert re.search(r"CUDA fault.*illegal address.*scale", session.stdout, re.DOTALL)
    assert "heddle" in session.stderr


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("compute-sanitizer --generate-coredump yes ./lab", "--generate-coredump"),
        ("compute-sanitizer --tool speed ./lab", "--tool speed"),
        ("ncu --metrics lts__t_sector_hit_rate.pct ./lab", "lts__t_sector_hit_rate.pct"),
        ("ncu -k 'regex:(' ./lab", "regex:("),
        ("ncu -c many ./lab", "'many'"),
        ("ncu -i lab", "not written by heddle"),
        ("nsys profile --trace=cuda,opengl ./lab", "--trace opengl"),
        ("nsys launch ./lab", "'launch'"),
        ("nvprof --events all ./lab", "--events"),
        ("nvprof", "name a program"),
        ("cuda-gdb --cuda-use-lockfile=0 ./lab", "--cuda-use-lockfile"),
        ("heddle run --timeout soon ./lab", "'soon'"),
    ],
)
def test_what_is_not_served_is_refused_by_name(shell: Shell, line: str, named: str) -> None:
    assert named in shell(line, status=2).stderr


def in_terminal(heddle: Heddle, *command: object, interrupt_at: bytes = b"") -> tuple[str, int]:
    ours, theirs = pty.openpty()
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=theirs, stderr=theirs, env=clean_environment(), cwd=heddle.folder) as process:
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
                if interrupt_at and interrupt_at in chunk:
                    wait_until_busy(process.pid)
                    process.send_signal(signal.SIGINT)
        except OSError:
            os.close(ours)
    return shown.decode(), process.returncode


def wait_until_busy(process: int) -> None:
    """Until it has spent a third of a second more on the CPU, which only an endless kernel does."""

    def ticks() -> int:
        return int(Path(f"/proc/{process}/stat").read_text().split()[13])

    start = ticks()
    while ticks() - start < os.sysconf("SC_CLK_TCK") / 3:
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("scene", "hint"),
    [
        ("", ""),
        ("looked", ""),
        ("wide", "failed with cudaErrorInvalid"),
        ("wild", "cudaDeviceSynchronize failed with cudaErrorIllegalAddress"),
        ("unwaited", "what a kernel prints is lost"),
        ("timed", "--clock gpu"),
    ],
)
def test_only_a_terminal_gets_a_hint_and_only_one(heddle: Heddle, built: Built, scene: str, hint: str) -> None:
    assert heddle.execute(built(LAB), scene).stderr == ""
    shown, _ = in_terminal(heddle, built(LAB), scene)
    assert (shown.count("heddle: hint:"), hint in shown) == (1 if hint else 0, True)


def test_ctrl_c_names_the_kernel_and_its_line(heddle: Heddle, built: Built) -> None:
    shown, status = in_terminal(heddle, built(LAB), "endless", interrupt_at=b"starting")
    assert status == -signal.SIGINT
    assert re.search(rf"kernel `stride` was still running, in block \(2,0,0\).*{at('ENDLESS')}", shown, re.DOTALL)


@pytest.mark.parametrize("command", ["run", "check", "profile"])
def test_timeout_ends_the_program_and_its_children(heddle: Heddle, built: Built, command: str) -> None:
    # The time may run out before the kernel starts, on a busy machine.
    for seconds in (0.7, 5, 30):
        line = f"{built(LAB)} endless; true"
        errors = heddle(command, "--timeout", seconds, "sh", "--", "-c", line, status=124).stderr
        assert f"ran past --timeout {seconds}" in errors
        if "`stride`" in errors:
            break
    assert at("ENDLESS") in errors
    heddle(command, "--timeout", 60, built(LAB), "status", status=7)


def test_a_killed_command_leaves_nothing(heddle: Heddle, built: Built) -> None:
    command = [str(heddle.command), "check", "sh", "--", "-c", f"{built(LAB)} endless; true"]
    environment = clean_environment() | {"TMPDIR": str(heddle.folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout is not None
        assert process.stdout.readline() == b"starting\n"
        assert list(heddle.folder.iterdir())
        process.kill()
        # The pipe ends with the last process that holds it.
        process.communicate(timeout=30)
    deadline = time.monotonic() + 30
    while list(heddle.folder.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(heddle.folder.iterdir())
