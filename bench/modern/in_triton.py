"""Products or attention in Triton. Prints what the suite's other programs do: a name, its time and the reference's."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy
import torch
import triton
import triton.language as tl

SIZE = 1024
HEADS, HEAD_SIZE = 4, 64
ROUNDS = 5


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    n: tl.tensor,
    rows: tl.constexpr,
    columns: tl.constexpr,
    depth: tl.constexpr,
) -> None:
    i = tl.program_id(0) * rows + tl.arange(0, rows)[:, None]
    j = tl.program_id(1) * columns + tl.arange(0, columns)[None, :]
    sums = tl.zeros((rows, columns), tl.float32)
    for first in range(0, n, depth):
        k = first + tl.arange(0, depth)
        sums = tl.dot(tl.load(a + i * n + k[None, :]), tl.load(b + k[:, None] * n + j), sums)
    tl.store(c + i * n + j, sums)


@triton.jit
def attention(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    out: tl.tensor,
    n: tl.tensor,
    rows: tl.constexpr,
    step: tl.constexpr,
    width: tl.constexpr,
) -> None:
    along = tl.program_id(1) * n * width + tl.arange(0, width)[None, :]
    own = (tl.program_id(0) * rows + tl.arange(0, rows))[:, None] * width + along
    query = tl.load(queries + own)
    top, total = tl.full((rows,), -float("inf"), tl.float32), tl.zeros((rows,), tl.float32)
    sums = tl.zeros((rows, width), tl.float32)
    for first in range(0, n, step):
        others = (first + tl.arange(0, step))[:, None] * width + along
        scores = tl.dot(query, tl.trans(tl.load(keys + others))) * (width**-0.5)
        higher = tl.maximum(top, tl.max(scores, 1))
        weights, fading = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        sums = tl.dot(weights.to(query.dtype), tl.load(values + others), sums * fading[:, None])
        top, total = higher, total * fading + tl.sum(weights, 1)
    tl.store(out + own, sums / total[:, None])


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def report(name: str, launch: Callable[[], object], reference: Callable[[], object]) -> None:
    times = [(seconds(launch), seconds(reference)) for _ in range(ROUNDS)]
    print(name, *map(min, zip(*times, strict=True)))


def run_products() -> None:
    for name, dtype, tile, warps in [
        ("square", torch.half, (128, 128, 64), 8),
        ("wide*", torch.bfloat16, (64, 128, 32), 4),
    ]:
        a, b = torch.randn(2, SIZE, SIZE, dtype=dtype, device="cuda")
        c = torch.empty(SIZE, SIZE, device="cuda")
        reference = partial(numpy.matmul, a.float().cpu().numpy(), b.float().cpu().numpy())
        report(
            name, partial(product[SIZE // tile[0], SIZE // tile[1]], a, b, c, SIZE, *tile, num_warps=warps), reference
        )
        numpy.testing.assert_allclose(c.cpu().numpy(), reference(), atol=1e-2)


def run_attention() -> None:
    for name, dtype, rows, step in [("halves", torch.half, 128, 64), ("bfloat16*", torch.bfloat16, 64, 128)]:
        inputs = torch.randn(3, HEADS, SIZE, HEAD_SIZE, dtype=dtype, device="cuda")
        out = torch.empty(HEADS, SIZE, HEAD_SIZE, device="cuda")
        wide = inputs.float().cpu()
        launch = partial(attention[SIZE // rows, HEADS], *inputs, out, SIZE, rows, step, HEAD_SIZE)
        report(name, launch, partial(lambda q, k, v: q @ k.transpose(0, 2, 1) @ v, *wide.numpy()))
        expected = torch.nn.functional.scaled_dot_product_attention(*wide)
        torch.testing.assert_close(out.cpu(), expected, atol=1e-2, rtol=0)


def main() -> None:
    kinds = {"triton_product": run_products, "triton_attention": run_attention}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    kinds[parser.parse_args().kind]()


if __name__ == "__main__":
    main()
