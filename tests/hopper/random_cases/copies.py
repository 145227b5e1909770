"""Tensor maps of every kind, and one copy through each."""

import ctypes
import math
from ctypes import c_int32, c_uint32, c_uint64

import numpy as np
from driver import kernel_text

COUNT = 1200
# By CUtensorMapDataType.
ELEMENT_BYTES = (1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4)
REDUCED_TYPES = {
    "add": (2, 3, 4, 6, 7, 8, 9, 10, 11, 12),
    "min": (2, 3, 4, 5, 6, 9),
    "max": (2, 3, 4, 5, 6, 9),
    "inc": (2,),
    "dec": (2,),
    "and": (2, 3, 4, 5),
    "or": (2, 3, 4, 5),
    "xor": (2, 3, 4, 5),
}
IMAGE_BYTES, TENSOR_BYTES, MARGIN_BYTES = 48 << 10, 128 << 10, 1024


def ptx_of(action, rank, is_im2col):
    """The image starts with the mbarrier, which is replaced by whether its phase has ended."""
    corner = ", ".join(f"%v{axis}" for axis in range(rank))
    if action == "load":
        offsets = ", {" + ", ".join(f"%h{axis}" for axis in range(rank - 2)) + "}" if is_im2col else ""
        copy = f"""
  mbarrier.init.shared.b64 [%shared], 1;
  fence.proxy.async;
  mbarrier.arrive.expect_tx.shared.b64 _, [%shared], %v9;
  cp.async.bulk.tensor.{rank}d.shared::cluster.global{".im2col" * is_im2col}.mbarrier::complete_tx::bytes
      [%v8], [%map, {{{corner}}}], [%shared]{offsets};
  mov.u32 %at, 64;
again:
  mbarrier.try_wait.parity.shared.b64 %ended, [%shared], 0;
  sub.u32 %at, %at, 1;
  setp.ne.and.u32 %p, %at, 0, !%ended;
  @%p bra again;
  nanosleep.u32 20000;
  mbarrier.inval.shared.b64 [%shared];
  selp.u64 %far, 1, 0, %ended;
  st.shared.u64 [%shared], %far;"""
    else:
        name, operation = ("cp", "") if action == "store" else ("cp.reduce", "." + action)
        copy = f"""
  {name}.async.bulk.tensor.{rank}d.global.shared::cta{operation}{".im2col_no_offs" * is_im2col}.bulk_group
      [%map, {{{corner}}}], [%v8];
  cp.async.bulk.commit_group;
  cp.async.bulk.wait_group 0;"""
    return kernel_text(
        ".param .align 64 .b8 map[128], .param .align 4 .b8 values[40]",
        f"""
  .reg .b32 %v<10>;
  .reg .b16 %h<3>;
  .reg .b64 %map;
  .reg .pred %ended;
  setp.ne.u32 %p, %thread, 0;
  @%p bra done;
  {"".join(f"ld.param.b32 %v{index}, [values+{4 * index}];" for index in range(10))}
  {"".join(f"cvt.u16.u32 %h{index}, %v{5 + index};" for index in range(3))}
  add.u32 %v8, %v8, %shared;
  mov.u64 %map, map;
  cvta.param.u64 %map, %map;
  {copy}
done:""",
    )


def draw(random, _index):
    """Most cases are valid, and some are just beyond what the encoder or the copy takes."""

    def seldom(share):
        return random.random() < share

    action = random.choice(["load"] * 24 + ["store"] * 8 + list(REDUCED_TYPES))
    element = random.choice(REDUCED_TYPES.get(action, range(13)) if not seldom(0.03) else range(13))
    size, is_im2col = ELEMENT_BYTES[element], seldom(0.25)
    rank = random.randint(3 if is_im2col else 1, 5)
    interleave = random.randint(1, 2) if rank >= 3 and seldom(0.2) else 0
    swizzle = 1 if interleave == 2 and not seldom(0.05) else random.randint(0, 3)
    chunk = 16 // size
    sizes = [random.randint(1, 6) if interleave else random.randint(1, 10 * chunk)]
    sizes += [random.randint(1, 24 // rank) for _ in range(rank - 1)]
    strides, extent = [], sizes[0] * (16 * interleave or size)
    for axis in range(1, rank):
        unit = 32 if interleave == 2 else 16
        strides.append((math.ceil(extent / unit) + random.choice((0, 0, 1))) * unit)
        extent = strides[-1] * sizes[axis]
    most_chunks = 1 << swizzle if swizzle else 9
    box = [chunk * random.choice((most_chunks, random.randint(1, most_chunks + seldom(0.05))))]
    if interleave:
        box = [random.choice((1, 1, 2, random.randint(1, 4))) * chunk + (random.randint(0, 3) if seldom(0.1) else 0)]
    box += [random.randint(1, (0, 0, 24, 6, 3, 2)[rank] if not interleave else 2) for _ in range(rank - 1)]
    steps = [random.randint(1, 3) if seldom(0.2) else 1 for _ in range(rank)]
    is_load = action == "load"
    corner = [random.randint(-2 if is_load else 0, sizes[axis]) if seldom(0.3) else 0 for axis in range(rank)]
    corner[0] = corner[0] if interleave or seldom(0.02) else corner[0] // chunk * chunk
    corner[-1] -= seldom(0.01)
    lower = [random.randint(-2 if is_load else 0, 0 if sizes[1 + axis] < 3 else 1) for axis in range(rank - 2)]
    upper = [random.randint(0 if sizes[1 + axis] < 3 else -1, 1 if is_load else 0) for axis in range(rank - 2)]
    for axis in range(rank - 2 if is_im2col else 0):
        last = sizes[1 + axis] - 1 + upper[axis]
        corner[1 + axis] = random.randint(lower[axis] - seldom(0.01), last + seldom(0.01))
    return {
        "action": action,
        "is_im2col": is_im2col,
        "element": element,
        "sizes": sizes,
        "strides": strides,
        "box": box,
        "steps": steps,
        "interleave": interleave,
        "swizzle": swizzle,
        "fill": int(seldom(0.4 if element >= 6 else 0.02)),
        "corner": corner,
        "lower": lower,
        "upper": upper,
        "pixels": random.randint(1, 40),
        "offsets": [random.randint(0, 2) for _ in range(3)],
        "start": MARGIN_BYTES + 128 * random.choice((0, random.randint(0, 7))),
    }


def bytes_of(case):
    """What a load tells its mbarrier."""
    counts = [math.ceil(side / step) for side, step in zip(case["box"], case["steps"], strict=True)]
    if case["interleave"]:
        return 16 * case["interleave"] * (case["pixels"] if case["is_im2col"] else math.prod(counts))
    return (
        case["box"][0]
        * ELEMENT_BYTES[case["element"]]
        * (case["pixels"] if case["is_im2col"] else math.prod(counts[1:]))
    )


def run(driver, case, numbers):
    """Gives the encoder's refusal, or else the bits that the copy has changed."""

    def array(kind, values):
        return (kind * 10)(*values)

    image, tensor = (np.frombuffer(numbers.bytes(size), np.uint8) for size in (IMAGE_BYTES, TENSOR_BYTES))
    image_address, tensor_address = driver.upload("image", image), driver.upload("tensor", tensor)
    storage = ctypes.create_string_buffer(256)
    tensor_map = (ctypes.c_char * 128).from_buffer(storage, -ctypes.addressof(storage) % 64)
    rank = len(case["sizes"])
    front = (tensor_map, case["element"], rank, c_uint64(tensor_address.value + MARGIN_BYTES))
    front += (array(c_uint64, case["sizes"]), array(c_uint64, case["strides"]))
    back = (array(c_uint32, case["steps"]), case["interleave"], case["swizzle"], 0, case["fill"])
    if case["is_im2col"]:
        corners = array(c_int32, case["lower"]), array(c_int32, case["upper"])
        refusal = driver.library.cuTensorMapEncodeIm2col(*front, *corners, case["box"][0], case["pixels"], *back)
    else:
        refusal = driver.library.cuTensorMapEncodeTiled(*front, array(c_uint32, case["box"]), *back)
    if refusal:
        return f"refused with {refusal}"
    values = array(c_int32, [*case["corner"], *[0] * (5 - rank), *case["offsets"], case["start"], bytes_of(case)])
    ptx = ptx_of(case["action"], rank, case["is_im2col"])
    driver.launch(ptx, 1, 128, IMAGE_BYTES + 1024, tensor_map, values, image_address, c_uint32(IMAGE_BYTES))
    return np.concatenate(
        [driver.download(image_address, image) ^ image, driver.download(tensor_address, tensor) ^ tensor]
    )
