"""`heddle profile` as a command: its counters by line, its timeline, its reports and --baseline."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import Built, Completed, Heddle

SOURCE = Path(__file__).with_name("profile_scenes.cu")
Json = dict[str, Any]


class Scenes:
    def __init__(self, heddle: Heddle, program: Path) -> None:
        self.heddle = heddle
        self.program = program

    def run(self, scene: str, *options: object, status: int = 0, ptxas: object = "none") -> Completed:
        return self.heddle(
            "profile", *options, self.program, "--", *scene.split(), status=status, env={"HEDDLE_PTXAS": ptxas}
        )

    def profile(self, scene: str, *options: object, **settings: Any) -> Json:
        self.run(scene, "--json", "profile.json", *options, **settings)
        result: Json = json.loads((self.heddle.folder / "profile.json").read_text())
        return result


@pytest.fixture
def scenes(heddle: Heddle, built: Built) -> Scenes:
    return Scenes(heddle, built(SOURCE))


def line_of(mark: str) -> int:
    return next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if f"// @{mark}" in text)


def test_terminal_names_the_line_the_cause_the_fix_and_the_gain(scenes: Scenes) -> None:
    result = scenes.run("stride 32")
    assert result.stdout == "done\n"
    assert f"kernel `gather`: line {line_of('gather')} touches 32 sectors a request where 4 would do" in result.stderr
    assert re.search(
        r"out\[i\] = in\[i \* stride\].*\n.*128 bytes apart\nhelp: .+\ngain: about [\d.]+ times", result.stderr
    )
    assert "Nothing to blame" in scenes.run("stride 1").stderr


def test_counts_by_line(scenes: Scenes, tier: str) -> None:
    [launch] = scenes.profile("mixed", "--tier", tier)["launches"]
    lines = {line["line"]: line for line in launch["lines"]}
    assert (launch["grid"], launch["block"]) == ([1, 1, 1], [64, 1, 1])
    assert (launch["barriers"], launch["shuffles"], launch["shared_atomic_requests"]) == (4, 2, 2)
    assert lines[line_of("fma")]["fp32_operations"] == 128
    assert lines[line_of("whole-warp")]["fp64_operations"] == 32
    assert lines[line_of("whole-warp")]["splits"] == []
    assert lines[line_of("first")]["divergent_branches"] == 1
    quarter = lines[line_of("quarter")]
    assert (quarter["global_atomic_requests"], quarter["global_atomic_sectors"], quarter["divergent_branches"]) == (
        2,
        8,
        2,
    )
    assert quarter["splits"][0]["split"]["first_lanes"] in (0x11111111, 0xEEEEEEEE)
    assert quarter["active_lanes"] < 32


def test_recursive_kernel_is_counted_in_warps(scenes: Scenes) -> None:
    profile = scenes.profile("recursion")
    assert profile["launches"][0]["global_store_sectors"] == 8
    assert profile["launches"][0]["global_store_requests"] == 2
    assert any("thread tier" in note for note in profile["notes"])


def test_advice_on_local_constant_and_double(scenes: Scenes) -> None:
    advice = [
        [(one["kind"], one["line"]) for one in launch["advice"]]
        for launch in scenes.profile("faults-of-style")["launches"]
    ]
    assert advice == [
        [("local-memory", line_of("locals"))],
        [("constant-spread", line_of("constants"))],
        [("double-precision", line_of("doubles"))],
    ]


def test_profile_does_not_depend_on_the_workers(scenes: Scenes) -> None:
    assert scenes.profile("stride 3", "--threads", 1) == scenes.profile("stride 3", "--threads", 5)


def test_long_kernel_is_sampled_and_says_so(scenes: Scenes) -> None:
    profile = scenes.profile("long")
    assert [launch["sampled"] for launch in profile["launches"]] == [False, False, True]
    assert {launch["global_load_sectors"] for launch in profile["launches"]} == {750 * 8 * 4}
    assert len({launch["predicted_time_us"] for launch in profile["launches"]}) == 1
    assert any("In 1 of 3 launches only a sample" in note for note in profile["notes"])
    assert not any(launch["sampled"] for launch in scenes.profile("long", "--exact")["launches"])


def test_timeline_overlaps_copies_and_obeys_events(scenes: Scenes) -> None:
    profile = scenes.profile("streams")
    _, up, down, pageable = profile["transfers"]
    [launch] = profile["launches"]
    assert [one["kind"] for one in profile["transfers"]] == [
        "memset",
        "host-to-device",
        "device-to-host",
        "device-to-host",
    ]
    assert up["predicted_time_us"] == pytest.approx(4 * 2**20 / 51_000, rel=0.05)
    assert up["start_us"] <= down["start_us"] < up["start_us"] + 10
    assert launch["start_us"] == pytest.approx(up["start_us"] + up["predicted_time_us"], abs=0.02)
    assert (launch["stream"], pageable["stream"]) == (down["stream"], 0)
    assert (up["pageable"], pageable["pageable"]) == (False, True)
    assert pageable["start_us"] > launch["start_us"]
    assert pageable["predicted_time_us"] > 4 * up["predicted_time_us"]


def test_uncalibrated_model_says_so(scenes: Scenes) -> None:
    h100, k40 = scenes.profile("stride 32"), scenes.profile("stride 32", "--model", "k40")
    assert (h100["model"]["calibrated"], k40["model"]["calibrated"]) == (True, False)
    assert any("No hardware has calibrated" in note for note in k40["notes"])
    assert k40["launches"][0]["predicted_time_us"] > 2 * h100["launches"][0]["predicted_time_us"]


def test_registers_are_those_of_ptxas_or_a_marked_estimate(scenes: Scenes) -> None:
    ptxas = scenes.heddle.write("ptxas", "#!/bin/sh\necho 'ptxas info    : Used 72 registers' >&2\n")
    ptxas.chmod(0o755)
    [launch] = scenes.profile("stride", ptxas=ptxas)["launches"]
    assert (launch["registers"], launch["registers_estimated"]) == (72, False)
    assert (launch["theoretical_occupancy_pct"], launch["occupancy_limiter"]) == (37.5, "registers")
    assert scenes.profile("stride", ptxas="/bin/false")["launches"][0]["registers_estimated"]


def test_programs_that_end_badly(scenes: Scenes) -> None:
    assert scenes.profile("status 7", status=7)["launches"] == []
    assert scenes.profile("crash", status=134)["launches"][0]["global_load_requests"] == 2048
    assert "ended with a fault" in scenes.run("fault").stderr


def test_baseline(scenes: Scenes) -> None:
    scenes.run("stride 2", "--json", "old.json")
    assert "baseline: passed" in scenes.run("stride 2", "--baseline", "old.json", "--tolerance", 0).stderr
    assert "better: kernel `gather`" in scenes.run("stride 1", "--baseline", "old.json").stderr
    worse = scenes.run("stride 3", "--baseline", "old.json", status=1)
    assert "worse: kernel `gather`: global_load_sectors went from 16384 to 24576 (+50.0%)" in worse.stderr
    scenes.run("stride 3", "--baseline", "old.json", "--tolerance", "51%")
    saved_by_powershell = (scenes.heddle.folder / "old.json").read_text().replace("\n", "\r\n").encode("utf-16")
    scenes.heddle.write("wide.json", saved_by_powershell)
    assert "baseline: passed" in scenes.run("stride 2", "--baseline", "wide.json").stderr
    assert "no kernel in common" in scenes.run("mixed", "--baseline", "old.json", status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--baseline absent.json", "absent.json"),
        ("--baseline findings.json", "is not a profile"),
        ("--baseline cut.json", "is not a profile"),
        ("--tolerance 5", "needs --baseline"),
        ("--baseline cut.json --tolerance much", "takes a percentage"),
        ("--html absent/page.html", "absent/page.html"),
    ],
)
def test_bad_options_fail_before_the_run(scenes: Scenes, options: str, message: str) -> None:
    scenes.heddle.write("findings.json", '{"version": 1, "findings": []}')
    scenes.heddle.write("cut.json", '{"version": 1, "launches": [{"kernel": "a"')
    result = scenes.run("stride", *options.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("scene", ["repeat", "vary"])
def test_many_launches_make_a_short_report(scenes: Scenes, scene: str) -> None:
    launches = scenes.profile(f"{scene} 5000", "--html", "page.html")["launches"]
    assert len(launches) == 5000
    assert launches[0]["lines"] != []
    assert launches[-1]["lines"] == []
    assert launches[-1]["global_load_requests"] == launches[-1]["grid"][0]
    assert (scenes.heddle.folder / "page.html").stat().st_size < 500_000


def test_page_is_one_file_that_holds_source_as_data(scenes: Scenes) -> None:
    scenes.run("stride 32", "--html", "page.html")
    page = (scenes.heddle.folder / "page.html").read_text()
    assert page.count("<script") == page.count("</script>") == 3
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=", page)
    [data] = re.findall(r'id="profile">(.*?)</script>', page, re.DOTALL)
    [(_, lines)] = json.loads(data)["sources"]
    assert '</script><script>document.title = "taken"' in dict(lines)[line_of("gather")]


def test_page_has_the_ptx_of_each_line(scenes: Scenes) -> None:
    scenes.run("stride 32", "--html", "page.html")
    [data] = re.findall(r'id="profile">(.*?)</script>', (scenes.heddle.folder / "page.html").read_text(), re.DOTALL)
    [kernel] = json.loads(data)["kernels"]
    code = dict(zip((line["line"] for line in kernel["lines"]), kernel["ptx"], strict=True))
    assert any(re.fullmatch(r"ld\.global\S+ %\w+, \[%\w+\]", instruction) for instruction in code[line_of("gather")])


def test_page_draws_in_a_browser(scenes: Scenes) -> None:
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    scenes.run("stride 32", "--html", "page.html")
    page = scenes.heddle.folder / "page.html"
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={page.parent / 'browser'}"]
    document = scenes.heddle.execute(browser, *options, "--dump-dom", page.as_uri()).stdout
    assert "<title>heddle profile: " in document
    assert '&lt;/script&gt;&lt;script&gt;document.title = "taken"' in document
    assert "32 sectors of 32 bytes, within" in document
