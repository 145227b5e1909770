"""Hatchling's hook for the wheel: builds heddle, and adds a whole installation to the Python package.

pip unpacks that into the environment's prefix, so the command is the native program, and it finds lib/heddle as it does
in any installation. HEDDLE_BUILD_DIR names a finished build to pack instead.
"""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class InstallationHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("HEDDLE_BUILD_DIR") or self.build()
        if version == "editable":  # The package then finds build/ beside it.
            return
        self.staging = tempfile.TemporaryDirectory()
        prefix = Path(self.staging.name)
        # DESTDIR would move the files out of the staging folder.
        environment = os.environ | {"DESTDIR": ""}
        install = ["cmake", "--install", build, "--prefix", str(prefix)]
        subprocess.run(install, env=environment, stdout=subprocess.DEVNULL, check=True)
        # A wheel cannot hold links, so each is packed as a copy of its file.
        files = (path for path in sorted(prefix.rglob("*")) if path.is_file())
        build_data["shared_data"] = {str(path): str(path.relative_to(prefix)) for path in files}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self.staging.cleanup()

    def build(self) -> str:
        # pip's isolation hides pip itself from Python, and the build downloads CCCL with it.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        if subprocess.run(["make"], cwd=self.root, env=environment | {"HEDDLE_NO_SUDO": "1"}, check=False).returncode:
            raise SystemExit("heddle could not be built; the lines above say why")
        return str(Path(self.root, "build"))
