"""A matrix instruction, and a kernel that runs it on given registers."""

from ctypes import c_uint32, c_uint64
from dataclasses import dataclass

import numpy as np
from driver import kernel_text

BITS = {"b1": 1, "s4": 4, "u4": 4, "s8": 8, "u8": 8, "e4m3": 8, "e5m2": 8, "f16": 16, "bf16": 16, "f64": 64}


def bits_of(element):
    return BITS.get(element, 32)


@dataclass(frozen=True)
class Form:
    opcode: str
    n: int
    k: int
    a: str
    b: str
    d: str
    m: int = 16  # Of each warp.
    selector: int | None = None  # Only if it is sparse.
    suffix: str = ""
    has_shared_a: bool = False
    transposes: tuple[int, int] = (0, 0)
    scales: tuple[int, int] = (1, 1)

    @property
    def threads(self):
        return 128 if self.opcode == "wgmma" else 32

    def registers(self):
        """How many each thread has of A, B and C. wmma keeps each element of A and B twice, if they are halves."""
        sizes = (self.m * self.k // (1 if self.selector is None else 2), self.k * self.n, self.m * self.n)
        counts = [
            size * min(bits_of(each), 32) // 1024 for size, each in zip(sizes, (self.a, self.b, self.d), strict=True)
        ]
        if self.opcode == "wmma" and self.a == "f16":
            counts[:2] = 8, 8
        return counts

    def instruction(self, a, b, c):
        is_sparse = self.selector is not None
        sparse, metadata = ".sp" * is_sparse, f", %metadata, {self.selector}" * is_sparse
        shape, types = f"n{self.n}k{self.k}", f"{self.d}.{self.a}.{self.b}"
        if self.opcode == "mma":
            name = f"mma{sparse}.sync.aligned.m{self.m}{shape}.row.col.{types}.{self.d}{self.suffix}"
            return f"{name} {c}, {a}, {b}, {c}{metadata};"
        if self.opcode == "wmma":
            shape = f"m{self.m}{shape}"
            types = f"{self.d}.{self.d}" if self.a == "f16" else f"{types}.{self.d}"
            b_start = self.m * self.k * bits_of(self.a) // 8
            return f"""wmma.load.a.sync.aligned.row.{shape}.shared.{self.a} {a}, [%shared], {self.k};
  wmma.load.b.sync.aligned.col.{shape}.shared.{self.b} {b}, [%shared+{b_start}], {self.k};
  wmma.mma.sync.aligned.row.col.{shape}.{types} {c}, {a}, {b}, {c};"""
        flags = self.scales if self.d != "s32" else ()
        flags += self.transposes[not self.has_shared_a :] if bits_of(self.a) == 16 else ()
        return f"""wgmma.fence.sync.aligned;
  wgmma.mma_async{sparse}.sync.aligned.m64{shape}.{types}{self.suffix}
      {c}, {"%a_place" if self.has_shared_a else a}, %b_place{metadata}, %adds{"".join(f", {flag}" for flag in flags)};
  wgmma.commit_group.sync.aligned;
  wgmma.wait_group.sync.aligned 0;"""

    def ptx(self):
        """Each thread's registers lie together, each in 64 bits: those of A, B and C, and then the metadata."""
        counts = self.registers()
        total, width = sum(counts), 64 if self.a == "f64" else 32
        kind = "f64" if width == 64 else "b32"
        ends = np.cumsum([0, *counts])
        lists = ["{" + ", ".join(f"%r{index}" for index in range(ends[at], ends[at + 1])) + "}" for at in range(3)]
        return kernel_text(
            ".param .u64 registers, .param .u64 a_place, .param .u64 b_place, .param .u32 adds",
            f"""
  .reg .{kind} %r<{total}>;
  .reg .b32 %metadata;
  .reg .b64 %own, %a_place, %b_place;
  .reg .pred %adds;
  ld.param.u64 %own, [registers];
  mad.lo.u32 %at, %block, %threads, %thread;
  mad.wide.u32 %own, %at, {8 * (total + 1)}, %own;
  {"".join(f"ld.global.{kind} %r{index}, [%own+{8 * index}];" for index in range(total))}
  ld.global.b32 %metadata, [%own+{8 * total}];
  ld.param.u32 %word, [adds];
  setp.ne.u32 %adds, %word, 0;
  shr.u32 %word, %shared, 4;
  cvt.u64.u32 %far, %word;
  {"".join(f"ld.param.u64 %{name}, [{name}]; add.u64 %{name}, %{name}, %far;" for name in ("a_place", "b_place"))}
  {self.instruction(*lists)}
  {"".join(f"st.global.{kind} [%own+{8 * index}], %r{index};" for index in range(ends[2], total))}""",
        )

    def run(self, driver, parts, images, places, adds=1):
        """`parts` are A, B, C and the metadata, by block, thread and register. Gives D."""
        registers = np.concatenate([part.astype(np.uint64) for part in parts], axis=2)
        address, size = driver.upload("registers", registers), images[0].nbytes
        arguments = address, *map(c_uint64, places), c_uint32(adds), driver.upload("images", images), c_uint32(size)
        driver.launch(self.ptx(), len(registers), self.threads, size + 1024, *arguments)
        return driver.download(address, registers)[:, :, -1 - self.registers()[2] : -1]
