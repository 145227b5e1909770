"""`heddle trace` on CUDA C++. test_python.py has it on Numba's kernels."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest
from harness import Built, Heddle

SCENES = Path(__file__).with_name("trace_scenes.cu")


def launches_of(heddle: Heddle, program: Path, *options: str) -> dict[str, Any]:
    launches = json.loads(heddle("trace", "--json", "-", *options, program).stdout)["launches"]
    return {launch["kernel"]: launch for launch in launches}


def accesses(thread: dict[str, Any]) -> Iterator[str]:
    return (f"{each['kind']} {each['element']} {each['value']}" for each in thread["accesses"])


@pytest.fixture(scope="module")
def traced(built: Built, tmp_path_factory: pytest.TempPathFactory) -> dict[str, Any]:
    return launches_of(Heddle(tmp_path_factory.mktemp("trace")), built(SCENES))


def test_the_guard_sends_the_sixth_thread_home(traced: dict[str, Any]) -> None:
    threads = traced["guarded"]["threads"]
    assert [(each["block"][0], each["thread"][0], each["index"][0]) for each in threads] == [
        (index // 2, index % 2, index) for index in range(6)
    ]
    assert list(accesses(threads[2])) == ["read in[2] 4", "write out[2] 8"]
    assert [each["sent_home"] for each in threads] == [False] * 5 + [True]
    assert "if (i < n)" in SCENES.read_text().splitlines()[threads[5]["guard_line"] - 1]
    assert traced["guarded"]["notes"] == []


def test_an_access_outside_belongs_to_its_own_array(traced: dict[str, Any]) -> None:
    last = traced["unguarded"]["threads"][5]["accesses"]
    assert [(each["element"], each["outside"]) for each in last] == [("in[5]", True), ("out[5]", True)]


def test_cells_written_by_several_threads_or_by_none(traced: dict[str, Any]) -> None:
    out = next(array for array in traced["blockless"]["arrays"] if array["name"] == "out")
    assert (out["written_by_several"], out["never_written"]) == ([0, 1], [[2, 4]])


def test_each_kind_of_memory_has_its_name(traced: dict[str, Any]) -> None:
    assert list(accesses(traced["mixed"]["threads"][1]))[:-1] == [
        "read points[1].y 6.5",
        "write tile[0][1] 6.5",
        "read tile[1][0] 2",
        "write pairs+12 bytes 2",
    ]
    assert next(array for array in traced["mixed"]["arrays"] if array["name"] == "total")["written_by_several"] == []


def test_a_large_launch_and_a_fault_say_so(traced: dict[str, Any]) -> None:
    assert traced["large"]["threads"] == []
    assert "2048 threads" in traced["large"]["notes"][0]
    assert traced["wild"]["threads"][0]["accesses"][0]["outside"]
    assert "cut short by a fault" in traced["wild"]["notes"][0]


def test_the_thread_tier_tells_the_same(heddle: Heddle, built: Built, traced: dict[str, Any]) -> None:
    assert launches_of(heddle, built(SCENES), "--tier", "thread", "--kernel", "guarded") == {
        name: traced[name] for name in ("guarded", "unguarded")
    }


def test_the_table_and_the_page(heddle: Heddle, built: Built) -> None:
    text = heddle("trace", "--html", "page.html", built(SCENES)).stderr
    assert re.search(r"\n  2 +1 +5 +sent home by line \d+: if \(i < n\)", text)
    assert re.search(r"written +3 times +3 times +never +never +never", text)
    page = (heddle.folder / "page.html").read_text()
    assert "if (i &lt; n)" in page
    pictures = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page, re.DOTALL)]
    words = [[element.text for element in picture.findall(".//{*}text")] for picture in pictures]
    assert ("sent home" in words[0], "[5] outside" in words[1], words[2].count("×3")) == (True, True, 2)


def test_barriers_cut_a_launch_into_rounds(heddle: Heddle, built: Built, traced: dict[str, Any]) -> None:
    first = traced["tree"]["threads"][0]["accesses"]
    assert [(each["round"], each["value"]) for each in first if each["kind"] == "write"] == [
        (0, "3"), (1, "7"), (2, "9"), (2, "9"),
    ]  # fmt: skip
    text = heddle("trace", "--kernel", "tree", "--html", "page.html", built(SCENES)).stderr
    line = int(re.findall(r"after barrier 2, at line (\d+):", text)[0])
    assert "__syncthreads" in SCENES.read_text().splitlines()[line - 1]
    assert re.findall(r"value +(.*)", text)[:3] == ["3    1    4    1", "7    2    4    1", "9    2    4    1"]
    shared = ElementTree.fromstring(re.findall(r"<svg.*?</svg>", (heddle.folder / "page.html").read_text(), re.S)[1])
    assert len(shared.findall("{*}path")) == 4 + 2


@pytest.mark.parametrize("tier", ["warp", "thread"])
def test_one_block_of_a_large_launch(heddle: Heddle, built: Built, tier: str) -> None:
    launches = launches_of(heddle, built(SCENES), "--block", "20,3", "--tier", tier)
    threads = launches["transpose"]["threads"]
    assert [each["block"] for each in threads] == [[20, 3, 0]] * 16
    assert [each["element"] for each in threads[5]["accesses"]] == [f"in[{13 * 96 + 81}]", f"out[{81 * 64 + 13}]"]
    assert [(each["row_length"], each["never_written"]) for each in launches["transpose"]["arrays"]] == [
        (96, []),
        (64, []),
    ]
    assert launches["guarded"]["notes"] == ["Not shown, because it has no block (20,3,0)."]


@pytest.mark.parametrize("index", ["x", "1,", "-1", "1,2,3,4", "4294967296"])
def test_a_block_needs_an_index(heddle: Heddle, built: Built, index: str) -> None:
    assert "is no block's index" in heddle("trace", f"--block={index}", built(SCENES), status=2).stderr


def test_a_name_that_no_kernel_has(heddle: Heddle, built: Built) -> None:
    assert "no kernel with 'absent' in its name" in heddle("trace", "--kernel", "absent", built(SCENES)).stderr


def test_a_static_kernel_in_relocatable_code_has_its_types(heddle: Heddle) -> None:
    source = """
        template <class T> static __global__ void halve(T* out) { out[1] = 0.5; }
        int main() {
          float* out;
          cudaMalloc(&out, 8);
          halve<<<1, 1>>>(out);
        }
        """
    (launch,) = launches_of(heddle, heddle.compile(source, "-rdc=true")).values()
    assert list(accesses(launch["threads"][0])) == ["write out[1] 0.5"]


def test_later_work_does_not_disturb_a_launch_that_has_just_ended(heddle: Heddle) -> None:
    program = heddle.compile(
        """
        #include <unistd.h>
        __global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
        int main() {
          int *a, *b;
          cudaMalloc(&a, 256);
          cudaMalloc(&b, 256);
          for (int turn = 0; turn < 30; ++turn) {
            copy<<<1, 64>>>(a, b);
            usleep(turn * 15);
            copy<<<1, 64>>>(b, a);
            cudaMemsetAsync(a, 0, 256);
            usleep(100);
            cudaMemsetAsync(b, 0, 256);
          }
          return cudaDeviceSynchronize();
        }
        """
    )
    launches = json.loads(heddle("trace", "--json", "-", program).stdout)["launches"]
    seen = [[each["element"] for each in launch["threads"][63]["accesses"]] for launch in launches]
    assert seen == [["from[63]", "to[63]"]] * 60
