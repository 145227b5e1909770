"""How each matrix instruction rounds. All elements of a block's product are the same sum."""

import numpy as np
from forms import Form, bits_of

SUMS_OF_FORM = 600
EXPONENT_BITS = {"e4m3": 4, "e5m2": 5, "f16": 5, "bf16": 8, "tf32": 8, "f32": 8, "f64": 11}
HALVES = [("f16", "f16", "f32"), ("f16", "f16", "f16"), ("bf16", "bf16", "f32")]
BYTES = [("e4m3", "e4m3", "f32"), ("e5m2", "e5m2", "f32"), ("e4m3", "e5m2", "f32"), ("e4m3", "e4m3", "f16")]
WORDS = [("tf32", "tf32", "f32")]
DOUBLES = ("f64",) * 3


def forms_of(opcode, types, depths, selector=None):
    """A depth counts elements of 16 bits."""
    return [Form(opcode, 8, k * 16 // bits_of(each[0]), *each, selector=selector) for each in types for k in depths]


FORMS = [
    *forms_of("mma", HALVES + WORDS, (8, 16)),
    *forms_of("mma", BYTES, (8, 16)),
    *forms_of("mma", HALVES + WORDS, (16, 32), selector=0),
    *forms_of("mma", BYTES[:3], (32,), selector=0),
    *forms_of("wgmma", HALVES + WORDS + BYTES, (16,)),
    *forms_of("wgmma", HALVES + WORDS + BYTES, (32,), selector=0),
    *[Form("wmma", 16, 256 // bits_of(each[0]), *each) for each in HALVES + WORDS],
    *[Form("mma", 8, k, *DOUBLES) for k in (4, 8, 16)],
    *[Form(opcode, 8, 4, *DOUBLES, m=8) for opcode in ("mma", "wmma")],
]
COUNT = len(FORMS)


def draw(_random, index):
    return {"form": FORMS[index]}


def floats(numbers, element, count, scale, spread, rare):
    """The bits of `count` numbers for each sum, near 2 to the `scale`. A share `rare` are zeros, infinities or NaNs."""
    bits, top, shape = bits_of(element), (1 << EXPONENT_BITS[element]) - 1, (SUMS_OF_FORM, count)
    fraction_bits = bits - 1 - EXPONENT_BITS[element]
    exponent = np.clip(top // 2 + scale + numbers.integers(-spread, spread + 1, shape), 0, top - 1)
    fraction = numbers.integers(1 << fraction_bits, size=shape)
    chance = numbers.random(shape)
    exponent = np.where(chance < rare / 8, top, np.where(chance < rare, 0, exponent))
    fraction = np.where((chance > rare / 32) & (chance < rare), 0, fraction)
    parts = (numbers.integers(2, size=shape), bits - 1), (exponent, fraction_bits), (fraction, 0)
    return sum(part.astype(np.uint64) << np.uint64(shift) for part, shift in parts)


def operands(form, numbers):
    """A row of A as it is stored, a column of B, and C, for each sum."""

    def choose(*choices):
        return numbers.choice(choices, (SUMS_OF_FORM, 1))

    # Where products of the inputs leave the range of the sums, at either end.
    reach = 1 << min(EXPONENT_BITS[form.d] - 2, EXPONENT_BITS[form.a] - 1)
    scale, spread = choose(0, 0, 0, 0, -reach - 4, -reach, reach - 2), choose(0, 1, 3, 6, 12)
    rare = choose(0, 0, 0, 0, 0, 0.05, 0.3)
    a = floats(numbers, form.a, form.k if form.selector is None else form.k // 2, scale, spread, rare)
    a[numbers.random(a.shape) < choose(0, 0, 0, 0.7, 0.9, 1)] &= np.uint64(1 << bits_of(form.a) - 1)
    b = floats(numbers, form.b, form.k, scale, spread, rare)
    return a, b, floats(numbers, form.d, 1, 2 * scale + choose(0, 0, 3, 10, -20), spread, 4 * rare)


def run(driver, case, numbers):
    form = case["form"]
    a, b, c = operands(form, numbers)

    def packed(elements, element):
        width = bits_of(element) // 8
        return elements.astype(f"u{width}").view(f"u{max(width, 4)}")

    a, b, c = packed(a, form.a), packed(b, form.b), packed(np.repeat(c, 2, axis=1), form.d)
    quad = np.arange(form.threads)[:, None] % 4
    a_count, b_count, c_count = form.registers()
    parts = [
        a[:, (quad + np.arange(a_count) // (form.m // 8) * 4) % a.shape[1]],
        b[:, (quad + np.arange(b_count) * 4) % b.shape[1]],
        c[:, quad * np.zeros(c_count, int)],
        np.full((SUMS_OF_FORM, form.threads, 1), 0x44444444),
    ]
    if form.opcode == "wmma":
        images = np.concatenate([np.tile(a, form.m), np.tile(b, form.n)], axis=1)
    else:
        images = np.tile(b.view(np.uint8).reshape(SUMS_OF_FORM, -1, 16), 8)
    return form.run(driver, parts, images, [0, 8 << 16])[:, 0, 0]
