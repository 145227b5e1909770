"""Usage: manual.py HEDDLE FOLDER

Writes the manual page and the completions for bash, zsh and fish into FOLDER, from what each command's --help prints.
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# An option's first line, and any lines of description that are indented further.
OPTION = re.compile(r"^  (-\S*(?:,? -\S+)*) ?(\S+(?: \S+)*)?(?:  +(.*))?((?:\n {6,}.*)*)\n", re.MULTILINE)
CLOSING = r""".SH ENVIRONMENT
A name in brackets above is the variable that stands for that option. There are also:
.TP
.B HEDDLE_CACHE_DIR
Where compiled programs and kernels are kept. The default is $XDG_CACHE_HOME/heddle, or ~/.cache/heddle.
.TP
.B HEDDLE_HOME
The folder that holds bin/heddle, for a compiled program whose installation has moved.
.SH EXIT STATUS
That of the program, except that \fBcheck\fR gives 1 when it found an error, and heddle's own failures give 2.
.SH SEE ALSO
The pages in share/doc/heddle/docs of the installation.
"""


@dataclass(frozen=True)
class Option:
    names: list[str]
    value: str  # Empty for a flag.
    choices: list[str]
    summary: str


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    usage: str
    options: list[Option]
    details: str


def ask(heddle: str, *words: str) -> str:
    return subprocess.run([heddle, *words], capture_output=True, text=True, check=True).stdout


def read_option(match: re.Match[str]) -> Option:
    names, value, first, rest = match.groups("")
    choices = value.strip("{}").split(",") if value.startswith("{") else []
    summary = " ".join(f"{first} {rest}".split())
    return Option(re.findall(r"-[^\s,]+", names), value, choices, summary)


def read_commands(heddle: str) -> Iterator[Command]:
    listing = ask(heddle, "--help").split("\n\n")[2]
    for name, summary in re.findall(r"^  (\w+) +(.*)", listing, re.MULTILINE):
        text = ask(heddle, name, "--help")
        usage = text.split("Usage: ")[1].split("\n")[0]
        options, _, details = text.split("Options:\n")[1].partition("\n\n")
        yield Command(name, summary, usage, [read_option(row) for row in OPTION.finditer(options + "\n")], details)


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"`([^`]*)`", r"\\fB\1\\fR", re.sub(r"^\.", r"\\&.", escaped, flags=re.MULTILINE))


def manual_options(options: list[Option]) -> Iterator[str]:
    for option in options:
        value = rf" \fI{roff('|'.join(option.choices) or option.value)}\fR" if option.value else ""
        yield from (".TP", rf"\fB{roff(', '.join(option.names))}\fR{value}", roff(option.summary))


def manual(version: str, commands: list[Command]) -> Iterator[str]:
    # An option that several commands have alike is described once.
    every = [option for command in commands for option in command.options]
    common = [option for option in commands[0].options if every.count(option) > len(commands) // 2]
    yield f'.TH HEDDLE 1 "" "{version}"'
    yield ".SH NAME\nheddle \\- compile CUDA programs, and run them on a CPU or a GPU"
    yield from (".SH SYNOPSIS", ".nf", *(roff(command.usage) for command in commands), ".fi")
    yield ".SH DESCRIPTION\nheddle compiles unmodified .cu files without NVIDIA's toolkit."
    yield "The same binary runs on a CPU, as a virtual H100, or on a real GPU."
    yield from (".SH COMMON OPTIONS", *manual_options(common), ".SH COMMANDS")
    for command in commands:
        yield from (f".SS {roff(command.usage)}", roff(command.summary) + ".")
        yield from manual_options([option for option in command.options if option not in common])
        for paragraph in command.details.strip().split("\n\n"):
            is_laid_out = "\n  " in paragraph
            yield from (".PP", ".nf", roff(paragraph), ".fi") if is_laid_out else (".PP", roff(paragraph))
    yield CLOSING


def bash(commands: list[Command]) -> Iterator[str]:
    yield "_heddle() {\n  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} offers="
    yield "  if ((COMP_CWORD == 1)); then"
    yield f"    offers='{' '.join(command.name for command in commands)} --help --version'"
    yield "  elif [[ $word == -* ]]; then\n    case ${COMP_WORDS[1]} in"
    for command in commands:
        yield f"      {command.name}) offers='{' '.join(name for o in command.options for name in o.names)}' ;;"
    yield '    esac\n  else\n    case "${COMP_WORDS[1]} $before" in'
    for command in commands:
        for option in (option for option in command.options if option.choices):
            yield f"      '{command.name} {option.names[-1]}') offers='{' '.join(option.choices)}' ;;"
    yield '    esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")\n}'
    yield "complete -o default -F _heddle heddle\n"


def zsh(commands: list[Command]) -> Iterator[str]:
    names = " ".join(shlex.quote(f"{command.name}:{command.summary}") for command in commands)
    yield f"#compdef heddle\nif ((CURRENT == 2)); then\n  local -a names=({names})\n  _describe command names"
    yield "  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
    for command in commands:
        yield f"  {command.name}) _arguments \\"
        for option in command.options:
            summary = re.sub(r"[][:]", r"\\\g<0>", option.summary)
            action = f"({' '.join(option.choices)})" if option.choices else "_files"
            value = f":value:{action}" if option.value else ""
            yield from (f"    {shlex.quote(f'*{name}[{summary}]{value}')} \\" for name in option.names)
        yield "    '*:file:_files' ;;"
    yield "esac\n"


def fish(commands: list[Command]) -> Iterator[str]:
    for command in commands:
        yield f"complete -c heddle -f -n __fish_use_subcommand -a {command.name} -d {shlex.quote(command.summary)}"
        for option in command.options:
            names = " ".join(f"-l {name[2:]}" if name.startswith("--") else f"-o {name[1:]}" for name in option.names)
            value = f" -x -a '{' '.join(option.choices)}'" if option.choices else " -r" if option.value else ""
            condition = f"-n '__fish_seen_subcommand_from {command.name}'"
            yield f"complete -c heddle {condition} {names}{value} -d {shlex.quote(option.summary)}"
    yield ""


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    heddle, folder = sys.argv[1], Path(sys.argv[2])
    commands = list(read_commands(heddle))
    files = {
        "bash-completion/completions/heddle": bash(commands),
        "zsh/site-functions/_heddle": zsh(commands),
        "fish/vendor_completions.d/heddle.fish": fish(commands),
        "man/man1/heddle.1": manual(ask(heddle, "--version").strip(), commands),
    }
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines))


if __name__ == "__main__":
    main()
