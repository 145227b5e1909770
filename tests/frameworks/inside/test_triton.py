"""Triton's kernels on PyTorch's tensors."""

import pytest
import torch
import triton
import triton.language as tl
from torch.testing import assert_close
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor

on_hopper = pytest.mark.skipif(torch.cuda.get_device_capability() < (9, 0), reason="Triton needs sm_90 for it")


@pytest.fixture(autouse=True)
def on_the_device():
    torch.manual_seed(0)
    with torch.device("cuda"):
        yield


@triton.jit
def add(x, y, out, n, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


@pytest.mark.parametrize("cluster", [1, pytest.param(2, marks=on_hopper)])
def test_a_kernel_runs_between_operators(cluster):
    x, y = torch.rand(2, 9843)
    out = torch.empty_like(x)
    add[(10,)](x, 2 * y, out, 9843, 1024, num_ctas=cluster)
    assert torch.equal(out, x + 2 * y)


def test_autotuning():
    x, out = torch.rand(2, 4000)
    tuned = triton.autotune([triton.Config({"block": block}) for block in (256, 1024)], key=["n"])(add)
    tuned[lambda options: (triton.cdiv(4000, options["block"]),)](x, x, out, 4000)
    assert torch.equal(out, 2 * x)


def test_a_graph_holds_kernels_and_operators():
    x, out = torch.zeros(2, 1024)
    add[(1,)](x, x, out, 1024, 1024)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        add[(1,)](x + 1, x, out, 1024, 1024)
        total = out.sum()
    x.fill_(2)
    graph.replay()
    assert total.item() == 5 * 1024


@triton.jit
def multiply(a, b, c, m, n, k, tile_m: tl.constexpr, tile_n: tl.constexpr, tile_k: tl.constexpr):
    rows, columns = tl.program_id(0) * tile_m + tl.arange(0, tile_m), tl.program_id(1) * tile_n + tl.arange(0, tile_n)
    total = tl.zeros((tile_m, tile_n), c.dtype.element_ty)
    for start in range(0, k, tile_k):
        depths = start + tl.arange(0, tile_k)
        left = tl.load(a + (rows % m)[:, None] * k + depths[None, :], mask=depths[None, :] < k, other=0.0)
        right = tl.load(b + depths[:, None] * n + (columns % n)[None, :], mask=depths[:, None] < k, other=0.0)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows[:, None] * n + columns[None, :], total, mask=(rows[:, None] < m) & (columns[None, :] < n))


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16, torch.float, torch.int8, torch.float8_e5m2], ids=str)
def test_products_of_small_whole_numbers_are_exact(dtype):
    a, b = torch.randint(-4, 5, (144, 112)), torch.randint(-4, 5, (112, 80))
    c = torch.empty(144, 80, dtype=torch.float if dtype.is_floating_point else torch.int)
    multiply[(3, 2)](a.to(dtype), b.to(dtype), c, 144, 80, 112, 64, 64, 32)
    assert torch.equal(c.float(), a.float() @ b.float())


@triton.jit
def attend(q, k, v, out, n, width: tl.constexpr, tile: tl.constexpr):
    rows, features = tl.program_id(0) * tile + tl.arange(0, tile), tl.program_id(1) * n * width + tl.arange(0, width)
    query = tl.load(q + rows[:, None] * width + features[None, :])
    peak, total = tl.full((tile,), -float("inf"), tl.float32), tl.zeros((tile,), tl.float32)
    result = tl.zeros((tile, width), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * tile, tile):
        seen = start + tl.arange(0, tile)
        places = seen[:, None] * width + features[None, :]
        scores = tl.where(rows[:, None] >= seen[None, :], tl.dot(query, tl.trans(tl.load(k + places))) / 8, -1e6)
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights, fade = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        result = tl.dot(weights.to(tl.float16), tl.load(v + places), result * fade[:, None])
        peak, total = higher, total * fade + tl.sum(weights, 1)
    tl.store(out + rows[:, None] * width + features[None, :], result / total[:, None])


def test_attention():
    q, k, v, out = torch.randn(4, 1, 2, 256, 64, dtype=torch.half)
    attend[(4, 2)](q, k, v, out, 256, 64, 64)
    assert_close(out, torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True), rtol=0, atol=3e-3)


@triton.jit
def add_under_lock(rows, total, lock, block: tl.constexpr):
    i = tl.arange(0, block)
    row = tl.load(rows + tl.program_id(0) * block + i)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total + i, tl.load(total + i) + row)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def test_a_lock_between_programs():
    rows, total = torch.randn(64, 512), torch.zeros(512)
    add_under_lock[(64,)](rows, total, torch.zeros(1, dtype=torch.int), 512)
    assert_close(total, rows.sum(0))


@triton.jit
def scan_and_sort(x, out, block: tl.constexpr):
    i = tl.arange(0, block)
    values = tl.load(x + i)
    tl.store(out + i, tl.cumsum(values, 0))
    tl.store(out + block + i, tl.sort(values))
    tl.store(out + 2 * block + i, libdevice.asin(values))


def test_the_standard_library():
    x, out = torch.rand(128), torch.empty(3, 128)
    scan_and_sort[(1,)](x, out, 128)
    assert_close(out, torch.stack([x.cumsum(0), x.sort().values, x.asin()]))


@triton.jit
def double_tiles(source, out, n, tile: tl.constexpr):
    target = tl.make_tensor_descriptor(out, [n, n], [n, 1], [tile, tile])
    corner = [tl.program_id(0) * tile, tl.program_id(1) * tile]
    target.store(corner, 2 * source.load(corner))


@on_hopper
def test_descriptors_from_the_host_and_from_the_kernel():
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8))
    x, out = torch.randn(2, 48, 48)
    double_tiles[(2, 2)](TensorDescriptor.from_tensor(x, [32, 32]), out, 48, 32)
    assert torch.equal(out, 2 * x)


def test_tritons_own_binding_of_cublas():
    a, b, c = torch.randint(-4, 5, (3, 32, 32)).half()
    workspace = torch.empty(32 << 20, dtype=torch.uint8)
    triton._C.libtriton.nvidia.cublas.CublasLt(workspace).matmul(a, b, c)
    assert torch.equal(c, a @ b.T)
