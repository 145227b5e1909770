"""Products of small integers, which are exact: `wgmma` with any descriptors, and sparse `mma`."""

import random as random_module

import numpy as np
from forms import Form, bits_of

COUNT = 800
CASES_OF_FORM = 5
IMAGE_BYTES = 80 << 10
# The bits of -2, -1, 0, 1 and 2.
SMALL = {
    "f16": (0xC000, 0xBC00, 0, 0x3C00, 0x4000),
    "bf16": (0xC000, 0xBF80, 0, 0x3F80, 0x4000),
    "tf32": (0xC0000000, 0xBF800000, 0, 0x3F800000, 0x40000000),
    "f32": (0xC0000000, 0xBF800000, 0, 0x3F800000, 0x40000000),
    "e4m3": (0xC0, 0xB8, 0, 0x38, 0x40),
    "e5m2": (0xC0, 0xBC, 0, 0x3C, 0x40),
}
# Of A, B and D. Both 8-bit formats read 0xC0 and 0x40 alike, and each reads the other's 1 as a short fraction.
TYPES = (
    *[("f16", "f16", "f32"), ("f16", "f16", "f16"), ("bf16", "bf16", "f32"), ("tf32", "tf32", "f32")] * 3,
    ("e4m3", "e4m3", "f32"),
    ("e4m3", "e5m2", "f16"),
    ("e5m2", "e4m3", "f32"),
    ("s8", "s8", "s32"),
    ("u8", "u8", "s32"),
    ("b1", "b1", "s32"),
)


def draw_form(random):
    a, b, d = random.choice(TYPES)
    depth = 256 // bits_of(a)
    if a != "b1" and random.random() < 0.15:
        if a == "s8" and random.random() < 0.5:
            a, b, depth = "s4", "u4", 64
        is_deep = a[0] == "e" or random.random() < 0.5
        selectors = (2 if bits_of(a) >= 16 else 1) * (1 if is_deep else 2)
        return Form("mma", 8, depth << is_deep, a, b, "f32" if a[0] == "e" else d, selector=random.randrange(selectors))
    is_sparse = a != "b1" and random.random() < 0.3
    return Form(
        "wgmma",
        random.choice((8, 16, 24, 32, 48, 64, 96, 128, 256) if d == "s32" else (8, 16, 24, 40, 64, 72, 128, 136, 256)),
        depth << is_sparse,
        a,
        b,
        d,
        selector=random.randrange(2 if bits_of(a) >= 16 else 1) if is_sparse else None,
        suffix=".and.popc" if a == "b1" else "",
        has_shared_a=random.random() < 0.6,
        transposes=(random.randint(0, 1), random.randint(0, 1)),
        scales=(random.choice((1, 1, -1)), random.choice((1, 1, -1))),
    )


def draw_descriptor(random):
    def offset(most):
        unit = random.choice((16, 128, 256, 1024, 1024))
        return random.randint(0, most // unit) * unit >> 4

    start = offset(4096) + random.choice((0, 0, 2, 4, 6))
    base = random.randint(0, 7) if random.random() < 0.2 else 0
    return start | offset(2048) << 16 | offset(2048) << 32 | base << 49 | random.randint(0, 3) << 62


def draw(random, index):
    form = draw_form(random_module.Random(index // CASES_OF_FORM))
    return {"form": form, "places": [draw_descriptor(random) for _ in "AB"], "adds": int(random.random() < 0.8)}


def words(numbers, element, shape):
    """Words of 32 bits that are full of small elements."""
    if element not in SMALL:
        return numbers.integers(1 << (20 if element == "s32" else 32), size=shape, dtype=np.uint32)
    elements = np.array(SMALL[element], f"u{bits_of(element) // 8}")
    return elements[numbers.integers(5, size=(*shape[:-1], shape[-1] * 32 // bits_of(element)))].view(np.uint32)


def run(driver, case, numbers):
    form = case["form"]
    shapes = [(1, form.threads, count) for count in form.registers()]
    parts = [words(numbers, element, shape) for element, shape in zip((form.a, form.b, form.d), shapes, strict=True)]
    pairs = np.array((0x4, 0xE) if form.a == "tf32" else (0x4, 0x8, 0xC, 0x9, 0xD, 0xE), np.uint32)
    metadata = pairs[numbers.integers(len(pairs), size=(1, form.threads, 8))] << 4 * np.arange(8)
    image = words(numbers, form.b, (1, IMAGE_BYTES // 4))
    return form.run(driver, [*parts, metadata.sum(axis=2, keepdims=True)], image, case["places"], case["adds"])
