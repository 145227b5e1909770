"""Operations that LLVM would do lane by lane cost few instructions on each target."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import HOME

JIT = HOME / "lib/heddle/bin/heddle-jit"
KERNEL = """
.version 8.1
.target sm_90
.address_size 64
.visible .entry sample(.param .u64 memory) {{
  .reg .b32 %t, %a, %b, %r;
  .reg .b64 %memory, %own, %far;
  .reg .pred %p;
  ld.param.u64 %memory, [memory];
  mov.u32 %t, %laneid;
  mad.wide.s32 %own, %t, 4, %memory;
  ld.global.u32 %a, [%own];
  ld.global.u32 %b, [%own+128];
  mad.wide.s32 %far, %b, 4, %memory;
  setp.lt.s32 %p, %a, %b;
  xor.b32 %r, %a, %b;
  {}
  st.global.u32 [%own], %r;
  ret;
}}
"""
TARGETS = ("avx512", "avx2", "baseline", "aarch64")
# The most instructions that each may add to a warp's code, on each target.
OPERATIONS = {
    "shuffle": ("shfl.sync.idx.b32 %r, %a, %b, 31, -1;", (8, 60, 55, 55)),
    "fixed-shuffle": ("shfl.sync.down.b32 %r, %r, 4, 31, -1;", (8, 16, 25, 25)),
    "ballot": ("vote.sync.ballot.b32 %r, %p, -1;", (22, 30, 30, 90)),
    "conversion": ("cvt.rzi.s32.f32 %r, %r;", (25, 45, 180, 90)),
    "division": ("div.s32 %r, %a, %b;", (60, 110, 300, 220)),
    "gather": ("ld.global.u32 %r, [%far];", (70, 110, 170, 150)),
    "scatter": ("st.global.u32 [%far], %a;", (80, 120, 180, 160)),
    "masked-load": ("@%p ld.global.u32 %r, [%own+256];", (20, 35, 100, 70)),
}


def count_instructions(folder: Path, statement: str, target: str) -> int:
    source = folder / "sample.ptx"
    source.write_text(KERNEL.format(statement))
    command = [str(JIT), str(source), "sample", "--block", "32", "--cpu", target, "--emit-asm"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    body = text.partition("\nsample:")[2].partition(".Lfunc_end")[0]
    return sum(line.startswith("\t") and line[1].isalpha() for line in body.splitlines())


@pytest.mark.parametrize("target", TARGETS)
def test_each_operation_stays_short(tmp_path: Path, target: str) -> None:
    plain = count_instructions(tmp_path, "", target)
    assert plain > 0
    added = {name: count_instructions(tmp_path, text, target) - plain for name, (text, _) in OPERATIONS.items()}
    assert {name: count for name, count in added.items() if count > OPERATIONS[name][1][TARGETS.index(target)]} == {}


def test_a_helper_saves_registers_within_its_own_frame_on_aarch64(tmp_path: Path) -> None:
    source = tmp_path / "sample.ptx"
    # A pointer from memory may be the host's, so the access has a slow path.
    source.write_text(KERNEL.format("ld.global.u64 %far, [%memory]; mad.wide.s32 %own, %t, 4, %far;"))
    command = [str(JIT), str(source), "sample", "--block", "32", "--cpu", "aarch64", "--emit-asm"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "helper.transfer_progression:" in text
    assert max(map(int, re.findall(r"stp\tx\d+, x\d+, \[sp, #(\d+)\]", text))) < 512
