"""As much of the driver API as the random cases need."""

import ctypes
import functools
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np

MOST_SHARED_BYTES = 100 << 10
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8


class CallFailedError(Exception):
    """Its argument is the CUresult."""


class Driver:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        context = c_void_p()
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.buffers = {}
        self.kernel = functools.cache(self.load)

    def call(self, name, *arguments):
        if result := getattr(self.library, name)(*arguments):
            raise CallFailedError(result)

    def load(self, ptx):
        module, function, log = c_void_p(), c_void_p(), ctypes.create_string_buffer(4096)
        options, values = (ctypes.c_int * 2)(5, 6), (c_void_p * 2)(ctypes.addressof(log), len(log))
        assert self.library.cuModuleLoadDataEx(byref(module), ptx.encode(), 2, options, values) == 0, (log.value, ptx)
        self.call("cuModuleGetFunction", byref(function), module, b"k")
        self.call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_SIZE_BYTES, MOST_SHARED_BYTES)
        return function

    def upload(self, name, array):
        """Gives the address of a buffer that is used again for each array of this name and size."""
        key = name, array.nbytes
        if key not in self.buffers:
            self.call("cuMemAlloc_v2", byref(self.buffers.setdefault(key, c_uint64())), c_size_t(max(array.nbytes, 16)))
        self.call("cuMemcpyHtoD_v2", self.buffers[key], np.ascontiguousarray(array).tobytes(), c_size_t(array.nbytes))
        return self.buffers[key]

    def download(self, address, like):
        array = np.empty_like(like, order="C")
        self.call("cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), address, c_size_t(array.nbytes))
        return array

    def launch(self, ptx, blocks, threads, shared_bytes, *arguments):
        pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        self.call("cuLaunchKernel", self.kernel(ptx), blocks, 1, 1, threads, 1, 1, shared_bytes, None, pointers, None)
        self.call("cuCtxSynchronize")


def kernel_text(parameters, body):
    """Kernel `k`. Around `body`, each block has its own `image` of `size` bytes at %shared, a multiple of 1024."""

    def copy(label, load, store):
        return f"""
  shl.b32 %at, %thread, 2;
{label}:
  setp.ge.u32 %p, %at, %size;
  @%p bra {label}_end;
  cvt.u64.u32 %far, %at;
  add.u64 %far, %far, %image;
  add.u32 %near, %shared, %at;
  {load}; {store};
  mad.lo.u32 %at, %threads, 4, %at;
  bra {label};
{label}_end:"""

    return f""".version 8.7
.target sm_90a
.address_size 64
.extern .shared .align 16 .b8 window[];
.entry k({parameters}, .param .u64 image, .param .u32 size) {{
  .reg .b32 %thread, %threads, %block, %shared, %size, %at, %near, %word;
  .reg .b64 %image, %far;
  .reg .pred %p;
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %block, %ctaid.x;
  ld.param.u64 %image, [image];
  ld.param.u32 %size, [size];
  mad.wide.u32 %image, %block, %size, %image;
  mov.u32 %shared, window;
  add.u32 %shared, %shared, 1023;
  and.b32 %shared, %shared, -1024;
  {copy("fill", "ld.global.b32 %word, [%far]", "st.shared.b32 [%near], %word")}
  fence.proxy.async;
  bar.sync 0;
  {body}
  bar.sync 0;
  {copy("drain", "ld.shared.b32 %word, [%near]", "st.global.b32 [%far], %word")}
}}"""
