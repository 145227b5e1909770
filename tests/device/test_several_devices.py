"""Several virtual GPUs: their separation, peer access, memory shared between processes, and NCCL in one process."""

import json

import pytest
from harness import ROOT, Built, Heddle

SCENES = ROOT / "tests/device/several_devices.cu"


@pytest.mark.parametrize("scene", ["separate", "peers", "processes", "threads"])
def test_scene_passes_its_checks(heddle: Heddle, built: Built, scene: str) -> None:
    heddle("run", "--devices", 3, built(SCENES), "--", scene)


def test_nccl_computes_and_explains_its_refusals(heddle: Heddle, built: Built) -> None:
    reasons = heddle("run", "--devices", 3, built(SCENES), "--", "groups").stderr
    for reason in ("the same counts", "buffer to receive is not 1164 bytes", "has no rank 3", "no group has been"):
        assert reason in reasons


def test_nccl_says_how_to_get_more_devices(heddle: Heddle, built: Built) -> None:
    assert "no device 1; --devices" in heddle("run", built(SCENES), "--", "groups", status=1).stderr


def test_check_explains_an_access_without_peer_access(heddle: Heddle, built: Built) -> None:
    result = heddle("check", "--devices", 3, "--json", "found.json", built(SCENES), "--", "peers", status=1)
    assert "cudaDeviceEnablePeerAccess" in result.stderr
    findings = json.loads((heddle.folder / "found.json").read_text())["findings"]
    assert any(finding.get("kernel", "").startswith("copy") for finding in findings)
