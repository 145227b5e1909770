"""Random numbers.

A CUDA generator keeps its seed and its offset, and each operator's numbers come from a CPU generator that is seeded
with both. So seeding, saving and restoring work as on a GPU, and the CPU's own sequence is left alone.
"""

import hashlib
from collections.abc import Callable

import torch

from .memory import CPU

Draw = Callable[[torch.Generator | None, int], torch.Generator]

# PyTorch wants a multiple of 4.
_OFFSET_STEP = 4
# It is odd, so no two offsets of one seed agree in the 32 bits that the CPU's generator keeps.
_SPREAD = 0x9E3779B9


def seeded(seed: int) -> torch.Generator:
    return torch.Generator(CPU).manual_seed(seed)


def _chosen(given: torch.Generator | None, device: int) -> torch.Generator:
    if given is None:
        return torch.cuda.default_generators[device]
    if given.device.type != "cuda":
        raise RuntimeError(f"Expected a 'cuda' device type for generator but found '{given.device.type}'")
    return given


def draw(given: torch.Generator | None, device: int) -> torch.Generator:
    generator = _chosen(given, device)
    offset = generator.get_offset()
    generator.set_offset(offset + _OFFSET_STEP)
    start = hashlib.blake2s(generator.initial_seed().to_bytes(8, "little"), digest_size=4).digest()
    return seeded((int.from_bytes(start, "little") + offset // _OFFSET_STEP * _SPREAD) % 2**32)


def pretend(given: torch.Generator | None, device: int) -> torch.Generator:
    """For numbers that nobody will see."""
    _chosen(given, device)
    return seeded(0)
