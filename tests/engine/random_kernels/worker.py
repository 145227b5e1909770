"""Runs kernels through a driver library, in a process of its own: the settings are per process, and faults stick."""

import ctypes
import os
import pickle
import select
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from random import Random

from kernel import Kernel
from values import INPUT_BYTES
from writer import BIAS

TIMEOUT_SECONDS = 60
Outcome = bytes | str  # The output buffer and its neighbour, or what went wrong.


class Worker:
    def __init__(self, library: str, settings: Mapping[str, str]) -> None:
        self.library = library
        self.settings = settings
        self.process: subprocess.Popen[bytes] | None = None
        self.log = tempfile.TemporaryFile()  # noqa: SIM115

    def submit(self, kernel: Kernel) -> None:
        if self.process is None:
            self.log.seek(0)
            self.log.truncate()
            self.process = subprocess.Popen(
                [os.environ.get("HEDDLE_TEST_PYTHON", sys.executable), __file__, self.library],
                env={**os.environ, **self.settings},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
            )
        assert self.process.stdin
        with suppress(BrokenPipeError):
            pickle.dump(kernel, self.process.stdin)
            self.process.stdin.flush()

    def outcome(self) -> Outcome:
        assert self.process
        assert self.process.stdout
        answered = select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]
        if answered:
            with suppress(EOFError):
                return bytes(pickle.load(self.process.stdout))
        self.stop()
        self.log.seek(0)
        return self.log.read().decode(errors="replace").strip()[:1500] or "a crash" if answered else "a hang"

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None


class Driver:
    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.input = self.allocate(INPUT_BYTES)
        self.call("cuMemcpyHtoD_v2", self.input, Random(0).randbytes(INPUT_BYTES), c_size_t(INPUT_BYTES))

    def call(self, name: str, *arguments: object) -> None:
        if code := getattr(self.library, name)(*arguments):
            sys.exit(f"{name} gave error {code}")

    def allocate(self, size: int) -> c_uint64:
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        self.call("cuMemsetD8_v2", address, 0, c_size_t(size))
        return address

    def run(self, kernel: Kernel) -> bytes:
        module, function = c_void_p(), c_void_p()
        self.call("cuModuleLoadData", byref(module), c_char_p(kernel.ptx.encode()))
        self.call("cuModuleGetFunction", byref(function), module, b"random")
        output, neighbour = self.allocate(kernel.output_bytes), self.allocate(kernel.neighbour_bytes)
        end, biased = (c_uint64(output.value + distance) for distance in (kernel.output_bytes, -BIAS))
        arguments = [self.input, output, end, biased, neighbour, *(c_uint32(number) for number in kernel.arguments)]
        pointers = (c_void_p * len(arguments))(*(ctypes.addressof(each) for each in arguments))
        self.call("cuLaunchKernel", function, *kernel.grid, *kernel.block, 0, None, pointers, None)
        result = self.take(output, kernel.output_bytes) + self.take(neighbour, kernel.neighbour_bytes)
        self.call("cuModuleUnload", module)
        return result

    def take(self, address: c_uint64, size: int) -> bytes:
        result = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", result, address, c_size_t(size))
        self.call("cuMemFree_v2", address)
        return result.raw


def serve(library: str) -> None:
    driver = Driver(library)
    # Python's own stdout may be unbuffered, and then loses the rest of a write that a signal cuts short.
    with suppress(EOFError), open(sys.stdout.fileno(), "wb", closefd=False) as results:
        while True:
            pickle.dump(driver.run(pickle.load(sys.stdin.buffer)), results)
            results.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
