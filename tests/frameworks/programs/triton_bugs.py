"""Each line that says BUG has one, of the kind that it names, and nothing else does."""

import torch
import triton
import triton.language as tl


@triton.jit
def one_too_many(source, target, n, block: tl.constexpr):
    i = tl.program_id(0) * block + tl.arange(0, block)
    values = tl.load(source + i, mask=i < n)
    tl.store(target + i, values, mask=i <= n)  # BUG out-of-bounds


@triton.jit
def accumulate(source, target, block: tl.constexpr):
    i = tl.arange(0, block)
    old = tl.load(target + i)  # BUG uninitialized-read
    tl.store(target + i, old + tl.load(source + i))


@triton.jit
def add_up(source, total, block: tl.constexpr):
    part = tl.sum(tl.load(source + tl.program_id(0) * block + tl.arange(0, block)), 0)
    tl.store(total, tl.load(total) + part)  # BUG data-race


@triton.jit
def softmax(source, target, n, block: tl.constexpr):
    i = tl.arange(0, block)
    row = tl.load(source + tl.program_id(0) * n + i, mask=i < n, other=-float("inf"))
    raised = tl.exp(row - tl.max(row, 0))
    tl.store(target + tl.program_id(0) * n + i, raised / tl.sum(raised, 0), mask=i < n)


@triton.jit
def sum_of_squares(source, target, block: tl.constexpr):
    row = tl.load(source + tl.program_id(0) * block + tl.arange(0, block))
    tl.store(target + tl.program_id(0), tl.sum(row * row, 0))


@triton.jit
def take_ticket(counter, target, block: tl.constexpr):
    """Each thread loads the scalar for itself."""
    ticket = tl.load(counter)
    tl.store(counter, ticket + 1)  # BUG data-race
    tl.store(target + tl.arange(0, block), ticket)


@triton.jit
def count_and_note(counter, note):
    """Only the thread that stores uses its copy."""
    old = tl.load(counter)
    tl.store(counter, old + 1)
    tl.store(note, old)


sum_of_squares[(16,)](torch.randn(16, 128, device="cuda"), torch.empty(16, device="cuda"), 128)

x = torch.rand(1000, dtype=torch.half, device="cuda")
one_too_many[(4,)](x, torch.empty_like(x), 1000, 256)  # launch
accumulate[(1,)](x, torch.empty(512, device="cuda"), 512)
add_up[(3,)](x, torch.zeros(1, device="cuda"), 256)
take_ticket[(1,)](torch.zeros(1, device="cuda"), torch.empty(128, device="cuda"), 128)
count_and_note[(1,)](torch.zeros(1, device="cuda"), torch.empty(1, device="cuda"))

rows = torch.empty(10, 100, device="cuda")
softmax[(9,)](x, rows, 100, 128)
rows[:9].sum()
rows.sum()  # BUG uninitialized-read

doubled, stream = 2 * x, torch.cuda.Stream()
del rows  # A free waits for nothing.
with torch.cuda.stream(stream):
    doubled.sum()  # BUG stream-race
    stream.wait_stream(torch.cuda.default_stream())
    doubled.mean()

table = torch.empty(8, 8, device="cuda")
table[:, ::2] = 1
with torch.cuda.stream(stream):
    table[:, 1::2] = 2
torch.cuda.synchronize()
torch.nn.Linear(8, 8).cuda()(table).sum().backward()
