"""Drives heddle as a user would, on a machine where NVIDIA's toolkit cannot be found."""

import os
import re
import resource
import shlex
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
HOME = Path(os.environ.get("HEDDLE_TEST_HOME", ROOT / "build"))
TOOLKIT = HOME / "lib/heddle"
SEARCH_PATHS = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"}

Completed = subprocess.CompletedProcess[str]
Built = Callable[..., Path]


def clean_environment() -> dict[str, str]:
    """The caller's environment, without NVIDIA's toolkit and without the caller's own settings for heddle."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in SEARCH_PATHS and not name.startswith(("CUDA", "NVCC", "HEDDLE_"))
    }
    # Debian's own package puts nvcc beside the shell, and that folder has to stay.
    folders = [
        folder for folder in os.get_exec_path() if Path(folder, "sh").exists() or not Path(folder, "nvcc").exists()
    ]
    ours = {
        "PATH": os.pathsep.join(folders),
        "HEDDLE_DEVICE": "cpu",
        "HEDDLE_CACHE_DIR": str(HOME / "test-cache"),
        "HEDDLE_JIT_VERIFY": "1",
    }
    return kept | ours


def link_flags(source: Path) -> list[str]:
    """The further compiler arguments that a program asks for in a line `// link: FLAGS`."""
    lines = re.findall(r"^// link:(.*)", source.read_text(errors="replace"), re.MULTILINE)
    return shlex.split(" ".join(lines))


class Heddle:
    """Runs commands in a scratch folder."""

    command = HOME / "bin/heddle"
    toolkit = TOOLKIT

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __call__(self, *arguments: object, **options: Any) -> Completed:
        """Runs `heddle ARGUMENTS`, with the options of `execute`."""
        return self.execute(self.command, *arguments, **options)

    def execute(
        self,
        *command: object,
        env: Mapping[str, object] | None = None,
        status: int | None = 0,
        stdin: str = "",
        cwd: Path | None = None,
        timeout: float = 120,
        address_space_kib: int = 0,
    ) -> Completed:
        """Runs any program, and asserts its exit status unless `status` is None. None in `env` unsets a variable."""
        environment = {
            name: str(value) for name, value in {**clean_environment(), **(env or {})}.items() if value is not None
        }

        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (address_space_kib * 1024,) * 2)

        result = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.folder,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            preexec_fn=limit if address_space_kib else None,
            check=False,
        )
        if status is not None:
            assert result.returncode == status, f"{shlex.join(result.args)}\n{result.stdout[-4000:]}{result.stderr}"
        return result

    def execute_on(
        self, tier: str, *command: object, env: Mapping[str, object] | None = None, **options: Any
    ) -> Completed:
        """Runs a program on one tier, but for the kernels that the warp tier declines. It asserts no status."""
        settings = {**(env or {}), "HEDDLE_TIER": tier}
        result = self.execute(*command, env=settings, status=None, **options)
        if "the warp tier does not take this kernel" not in result.stderr:
            return result
        first_choice = {"HEDDLE_TIER": "auto", "HEDDLE_INTERIM_BLOCKS": 0}
        return self.execute(*command, env=settings | first_choice, status=None, **options)

    def write(self, name: str, content: str | bytes) -> Path:
        """Makes a file of text or bytes in the scratch folder, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def compile(self, source: Path | str, *flags: object) -> Path:
        """Builds a program from a path, or from the text of a .cu file, and returns the executable's path."""
        path = source if isinstance(source, Path) else self.write("program.cu", source)
        program = self.folder / path.stem
        self("cc", path, "-o", program, *flags, *link_flags(path), timeout=300)
        return program
