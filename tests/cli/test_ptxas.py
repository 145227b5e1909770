"""The toolkit's stand-in for ptxas."""

import os

from harness import TOOLKIT, Heddle

PTXAS = TOOLKIT / "bin/ptxas"
KERNEL = """.version 8.0
.target sm_80
.address_size 64
.visible .entry load(.param .u64 from) {
  .reg .b64 %from;
  .loc 1 12 9
  // begin inline asm
  .loc 1 13 9
  ld.param.u64 %from, [from];
  // end inline asm
  .loc 1 14 5
  ret;
}
.file 1 "kernel.py"
"""


def test_it_writes_the_ptx_with_each_statements_own_line(heddle: Heddle) -> None:
    heddle.write("k.ptx", KERNEL)
    heddle.execute(PTXAS, "-lineinfo", "-v", "--opt-level", "0", "--gpu-name=sm_90a", "k.ptx", "-o", "k.cubin")
    assert (heddle.folder / "k.cubin").read_text() == KERNEL.replace("  .loc 1 13 9", "") + "\0"
    assert "release 13.0" in heddle.execute(PTXAS, "--version").stdout


def test_it_explains_bad_input(heddle: Heddle) -> None:
    heddle.write("k.ptx", KERNEL.replace("ret;", "frob;"))
    assert "k.ptx: PTX line 12" in heddle.execute(PTXAS, "k.ptx", status=2).stderr
    assert "takes one file" in heddle.execute(PTXAS, "-arch", "sm_90", status=2).stderr


def test_the_compiler_does_not_take_it_for_nvidias(heddle: Heddle) -> None:
    variables = {"PATH": os.pathsep.join([str(PTXAS.parent), "/usr/bin"])}
    heddle("cc", "-arch=sm_90", "-c", heddle.write("k.cu", "__global__ void k() {}"), env=variables)
    assert "machine code" not in heddle("dump", "--list", "k.o").stdout
