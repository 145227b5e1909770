"""`--clock gpu`. The H100's figures are those of bench/clock/h100.tsv."""

import pytest
from harness import ROOT, Built, Heddle

SCENE = ROOT / "tests/tools/profile/clock_scene.cu"


def figures(text: str) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, text.splitlines())}


def test_timers_follow_the_predicted_timeline(heddle: Heddle, built: Built) -> None:
    run = heddle("run", "--clock", "gpu", built(SCENE))
    time = figures(run.stdout)
    assert run.stderr == ""
    assert time["warm"] < time["cold"] < 20 < time["strided"] < 100
    for clock in ("steady", "day", "ticks"):
        assert time["warm"] < time[clock] < 200
    assert time["two-streams"] < time["one-stream"]
    assert time["resident"] == pytest.approx(time["warm"], rel=0.2)
    assert time["faults"] == pytest.approx(1240, rel=0.15)
    assert time["one-page"] == pytest.approx(116, rel=0.3)
    assert time["prefetched"] == pytest.approx(270, rel=0.2)
    assert time["sgemm"] == pytest.approx(24.6, rel=0.3)
    assert min(time["sleep"], time["condition"], time["future"]) >= 9990
    assert (time["written"], time["backwards"], time["error"]) == (8 << 20, 0, 0)


def test_a_bad_clock_is_named(heddle: Heddle, built: Built) -> None:
    assert "--clock" in heddle("run", "--clock", "wall", built(SCENE), status=2).stderr
