"""The net itself: it finds a planted fault, and shrinks the kernel around it."""

from contextlib import ExitStack
from dataclasses import replace

from compare import difference, shrink, start
from kernel import Kernel, generate
from worker import Worker


class WrongXor(Worker):
    def submit(self, kernel: Kernel) -> None:
        super().submit(replace(kernel, ptx=kernel.ptx.replace(" xor.b32", " or.b32")))


def test_a_wrong_instruction_is_found_and_isolated() -> None:
    with ExitStack() as stack:
        reference = start("thread-unoptimised", stack)
        subject = WrongXor(reference.library, reference.settings)
        stack.callback(subject.stop)
        problems = ((seed, difference(generate(seed), subject, reference)) for seed in range(1, 30))
        seed, problem = next((seed, problem) for seed, problem in problems if problem)
        small, remaining = shrink(seed, problem, subject, reference)
    assert remaining.startswith("wrong results")
    assert small.ptx.count(" xor.b32") == 1
    assert len(small.parts) < len(generate(seed).parts) / 3
