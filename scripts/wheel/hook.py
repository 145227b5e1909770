"""Hatchling's hook for the wheel: builds heddle, and adds a whole installation to the Python package.

pip unpacks that into the environment's prefix, so the command is the native program, and it finds lib/heddle as it does
in any installation. HEDDLE_BUILD_DIR names a finished build to pack instead. The wheel uses this machine's clang and
libraries, unless HEDDLE_BUNDLE=1 asks for a manylinux wheel that carries them.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLES = os.environ.get("HEDDLE_BUNDLE") == "1"


class InstallationHook(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return ["auditwheel==6.8.2", "patchelf==0.19.3.0"] if BUNDLES else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("HEDDLE_BUILD_DIR") or self.build()
        if version == "editable":  # The package then finds build/ beside it.
            return
        self.staging = tempfile.TemporaryDirectory()
        prefix = Path(self.staging.name)
        stage = [sys.executable, str(Path(self.root, "scripts/wheel/stage.py")), build, str(prefix)]
        platform = subprocess.check_output(stage + ["--bundle"] * BUNDLES, text=True).strip()
        files = (path for path in sorted(prefix.rglob("*")) if path.is_file())
        build_data["shared_data"] = {str(path): str(path.relative_to(prefix)) for path in files}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self.staging.cleanup()

    def build(self) -> str:
        # pip's isolation hides pip itself from Python, and the build downloads CCCL with it.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        if subprocess.run(["make"], cwd=self.root, env=environment | {"HEDDLE_NO_SUDO": "1"}, check=False).returncode:
            raise SystemExit("heddle could not be built; the lines above say why")
        return str(Path(self.root, "build"))
