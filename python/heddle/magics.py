"""The ``%%cuda`` cell magic."""

import argparse
import codecs
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from . import clients, installation, kernels, sources
from .driver import driver
from .errors import CompileError, HeddleError
from .reports import CheckReport, ProfileReport, Report, TraceReport, name_cells
from .signatures import without_comments
from .tools import filter_options

_COMMANDS = ("run", "check", "profile", "trace", "ptx")
# The magic's own line is line 1, as in the editor.
_FIRST_LINE = "\n"


@dataclass(frozen=True)
class Run:
    """What ``%%cuda --save NAME`` leaves in the variable NAME."""

    output: str
    """stdout and stderr together."""
    status: int
    report: Report | None


class CellError(HeddleError):
    """A mistake in the cell. IPython shows the message alone, since the traceback would be all heddle's."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CellError(f"%%cuda: {message}")


def _parse(line: str) -> tuple[argparse.Namespace, list[str], list[str]]:
    """The magic's own options, those for `heddle run`, and the program's arguments."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    try:
        words = shlex.split(line)
    except ValueError as error:
        parser.error(str(error))
    end = words.index("--") if "--" in words else len(words)
    options, arguments = words[:end], words[end + 1 :]
    command = options.pop(0) if options and not options[0].startswith("-") else "run"
    if command not in _COMMANDS:
        parser.error(f"there is no command '{command}'; there are {', '.join(_COMMANDS)}")
    parser.set_defaults(command=command)
    parser.add_argument("--save")
    if command == "check":
        parser.add_argument("--only", action="append", default=[])
        parser.add_argument("--skip", action="append", default=[])
        parser.add_argument("--shuffle", type=int)
    if command == "trace":
        parser.add_argument("--kernel", default="")
        parser.add_argument("--block", default="")
    own, rest = parser.parse_known_args(options)
    return own, rest, arguments


def _stream(command: list[str | Path], variables: Mapping[str, str]) -> tuple[str, int]:
    """Runs a command, and prints its output as it comes."""
    output = ""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, **variables},
    ) as process:
        assert process.stdout is not None
        try:
            while chunk := os.read(process.stdout.fileno(), 1 << 16):
                text = name_cells(decoder.decode(chunk))
                output += text
                print(text, end="", flush=True)
            process.wait()
        except KeyboardInterrupt:
            process.kill()
            raise
    return output, process.returncode


def _tool_for(own: argparse.Namespace) -> tuple[Report | None, dict[str, str]]:
    if own.command == "check":
        seed = {"HEDDLE_SHUFFLE": str(own.shuffle)} if own.shuffle is not None else {}
        return CheckReport(filter_options(own.only, own.skip)), seed
    if own.command == "trace":
        return TraceReport(), {"HEDDLE_TRACE_KERNEL": own.kernel, "HEDDLE_TRACE_BLOCK": own.block}
    return ProfileReport() if own.command == "profile" else None, {}


def _run_program(own: argparse.Namespace, options: list[str], arguments: list[str], file: Path) -> Run:
    report, variables = _tool_for(own)
    variables["HEDDLE_HINTS"] = os.environ.get("HEDDLE_HINTS", "1")
    with tempfile.TemporaryDirectory(prefix="heddle-") as results:
        if report is not None:
            variables |= {"HEDDLE_TOOL": report.tool, "HEDDLE_RESULTS": results, "HEDDLE_DEVICE": "cpu"}
        command: list[str | Path] = [installation.command(), "run", "-I", Path.cwd(), *options, file, "--", *arguments]
        output, status = _stream(command, variables)
        if status == 2 and re.search(r"^heddle: error: ", output, re.MULTILINE):
            raise CellError("The cell did not run.")
        if status != 0:
            how = f"by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"with status {status}"
            print(f"The program ended {how}.", file=sys.stderr)
        if report is not None:
            report._read(Path(results))
            report.show()
    return Run(output, status, report)


def _readable(ptx: str) -> str:
    """Without the line tables and the comments, which are most of a small kernel's text."""
    code = ptx.partition("\t.section")[0].splitlines()
    noise = re.compile(r"\s*(//|\.loc\b|\.file\b|\$L__(tmp|func)|$)")
    return "\n".join(line for line in code if not noise.match(line))


def _run_cell(namespace: dict[str, Any], line: str, cell: str) -> None:
    own, options, arguments = _parse(line)
    file = sources.keep(_FIRST_LINE + cell)
    if file is None:
        raise CellError(f"cannot write to {installation.cache_folder()}; set HEDDLE_CACHE_DIR to another folder")
    result: object
    if own.command != "ptx" and re.search(r"\bmain\s*\(", without_comments(cell)):
        result = _run_program(own, options, arguments, file)
    elif own.command in ("run", "ptx"):
        try:
            result = module = kernels.compile(file, options=["-I", str(Path.cwd()), *options])
        except CompileError as error:
            raise CellError(name_cells(str(error))) from None
        if own.command == "ptx":
            print(_readable(module.ptx))
        else:
            namespace.update({kernel.name: kernel for kernel in module.kernels if kernel.name.isidentifier()})
            print("Compiled", ", ".join(kernel.name for kernel in module.kernels) or "no kernel")
    else:
        raise CellError(
            f"%%cuda {own.command} needs a program with main(). For kernels alone, use %%cuda, and launch them from "
            f"Python inside `with heddle.{own.command}():`"
        )
    if own.save:
        namespace[own.save] = result


def load_ipython_extension(shell: Any) -> None:
    """``%load_ext heddle`` calls this."""

    def cuda(line: str, cell: str) -> None:
        """%%cuda [run|check|profile|trace|ptx] [--save NAME] [options] [-- arguments]

        Compiles the cell as CUDA C++. With a main() it runs as a program, with the options of the `heddle` command of
        that name. Without one, each kernel becomes a Python variable: name[blocks, threads](arguments).
        """
        _run_cell(shell.user_ns, line, cell)

    # The tools need the CPU device, and a process cannot change its driver later.
    driver(default_device="cpu")
    clients.install()
    # A notebook sets the handler of its Stop button before each cell.
    shell.events.register("pre_run_cell", lambda _: driver().heed_interrupts())
    # For cells such as `!nvcc`, `!compute-sanitizer` and `!heddle`.
    folders = [str(installation.toolkit() / "bin"), *os.get_exec_path(), str(installation.command().parent)]
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    shell.register_magic_function(cuda, magic_kind="cell")
