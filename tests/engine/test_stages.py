"""Each stage of the engine has its file tests, and cases that are too long for one."""

from pathlib import Path

from harness import Heddle

# They replace the kernel, whatever it is.
LOWERING = {"lower-threads", "emit-groups", "to-ssa", "inline-groups"}


def test_each_stage_has_a_case_that_it_changes_and_one_that_it_leaves(heddle: Heddle) -> None:
    listed = heddle.execute(heddle.toolkit / "bin/heddle-opt", "--list").stdout
    stages = [line.split()[1] for line in listed.splitlines()]
    text = "".join(path.read_text() for path in (Path(__file__).parent / "filecheck").glob("*/*"))
    wanted = [f": {stage} changes " for stage in stages]
    wanted += [f": {stage} leaves " for stage in stages if stage not in LOWERING]
    assert len(stages) > 40
    assert [line for line in wanted if line not in text] == []


def test_thousands_of_products_keep_their_sums_in_tiles(heddle: Heddle) -> None:
    sums, a, b = "{%s0, %s1, %s2, %s3}", "{%x, %x, %x, %x}", "{%x, %x}"
    products = f"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {sums}, {a}, {b}, {sums};\n" * 4000
    head = ".version 8.1\n.target sm_90\n.address_size 64\n.entry k() {\n.reg .b32 %x;\n.reg .f32 %s<4>;\n"
    ptx = heddle.write("k.ptx", f"{head}.shared .f32 out;\n{products}st.shared.f32 [out], %s0;\n}}\n")
    text = heddle.execute(heddle.toolkit / "bin/heddle-opt", ptx, "--passes=prepare").stdout
    assert 0 < text.count("@heddle.get") < 10


def test_a_long_run_of_loads_shares_its_bounds_tests(heddle: Heddle) -> None:
    loads = "".join(f"ld.global.f32 %x, [%at+{28 * tap}]; fma.rn.f32 %sum, %sum, 0.5, %x;\n" for tap in range(1000))
    head = ".version 8.1\n.target sm_90\n.address_size 64\n.entry k(.param .u64 data) {\n"
    start = ".reg .b32 %t;\n.reg .b64 %at;\n.reg .f32 %x, %sum;\nld.param.u64 %at, [data];\nmov.u32 %t, %tid.x;\n"
    body = f"mad.wide.u32 %at, %t, 4, %at;\nmov.f32 %sum, 0.0;\n{loads}st.global.f32 [%at], %sum;\n}}\n"
    ptx = heddle.write("k.ptx", head + start + body)
    text = heddle.execute(heddle.toolkit / "bin/heddle-jit", ptx, "k", "--block", 256, "--emit-llvm").stdout
    assert 0 < text.count("call void @helper.fail") < 40
