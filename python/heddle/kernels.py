"""``heddle.compile``: CUDA C++ in, kernels that take NumPy arrays out."""

import contextlib
import ctypes
import operator
import tempfile
import warnings
import weakref
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

from . import installation, sources
from .arguments import Arguments
from .driver import driver
from .errors import CompileError, CudaError
from .signatures import Signature, read_signatures

Extent = int | tuple[int, ...]

_MAX_DYNAMIC_SHARED_BYTES = 8
_SHARED_BYTES_WITHOUT_OPT_IN = 48 * 1024


def _three(extent: Extent, what: str) -> list[c_uint]:
    lengths = extent if isinstance(extent, tuple) else (extent,)
    try:
        whole = [operator.index(length) for length in lengths]
    except TypeError:
        raise TypeError(f"the {what} must be given in whole numbers, not as {extent!r}") from None
    if not 1 <= len(whole) <= 3 or not all(1 <= length < 2**32 for length in whole):
        raise ValueError(f"the {what} must be one to three positive numbers, not {extent!r}")
    return [c_uint(length) for length in [*whole, 1, 1][:3]]


class Kernel:
    """``kernel[grid, block](arguments)`` launches it and waits. A third number is bytes of dynamic shared memory."""

    def __init__(self, module: "Module", signature: Signature) -> None:
        self._module = module
        self._signature = signature
        self.name = signature.name

    def __repr__(self) -> str:
        return f"<kernel {self._signature}>"

    def __call__(self, *arguments: object) -> None:
        raise TypeError(f"a launch needs its numbers of blocks and threads: {self.name}[blocks, threads](...)")

    def __getitem__(self, shape: tuple[Extent, Extent] | tuple[Extent, Extent, int]) -> Callable[..., None]:
        if not isinstance(shape, tuple) or len(shape) not in (2, 3):
            raise TypeError(f"a launch is {self.name}[grid, block] or {self.name}[grid, block, shared_bytes]")
        extents = _three(shape[0], "grid") + _three(shape[1], "block")
        shared_bytes = operator.index(shape[2]) if len(shape) == 3 else 0
        if not 0 <= shared_bytes < 2**31:
            raise ValueError(f"a block cannot have {shared_bytes} bytes of shared memory")
        return lambda *arguments: self._launch(extents, shared_bytes, arguments)

    def blocks_per_multiprocessor(self, threads: int, shared_bytes: int = 0) -> int:
        """How many blocks of this size one multiprocessor holds at once."""
        blocks = c_int()
        function = self._function(shared_bytes)
        driver().call(
            "cuOccupancyMaxActiveBlocksPerMultiprocessor", byref(blocks), function, threads, c_size_t(shared_bytes)
        )
        return blocks.value

    def _function(self, shared_bytes: int) -> c_void_p:
        function = c_void_p()
        driver().call("cuModuleGetFunction", byref(function), self._module._handle(), self._signature.symbol.encode())
        if shared_bytes > _SHARED_BYTES_WITHOUT_OPT_IN:
            driver().call("cuFuncSetAttribute", function, _MAX_DYNAMIC_SHARED_BYTES, shared_bytes)
        return function

    def _launch(self, extents: list[c_uint], shared_bytes: int, values: Sequence[object]) -> None:
        function = self._function(shared_bytes)
        arguments = Arguments(self._signature, values)
        try:
            pointers = (c_char_p * len(values))(*arguments.packed)
            doing = f"kernel {self.name}"
            driver().call("cuLaunchKernel", function, *extents, shared_bytes, None, pointers, None, doing=doing)
            driver().call("cuCtxSynchronize", doing=doing)
            arguments.copy_back()
        finally:
            arguments.release()
            # What the kernel printed went through C's stdout.
            ctypes.CDLL(None).fflush(None)


def _unload(handles: dict[tuple[int, int, str], c_void_p]) -> None:
    for (resets, _, _), handle in handles.items():
        with contextlib.suppress(CudaError):
            if resets == driver().resets:
                driver().call("cuModuleUnload", handle)


class Module:
    """Compiled kernels, by name: ``module.add`` or ``module["scale<float>"]``."""

    def __init__(self, image: bytes, ptx: str, source: str) -> None:
        self._image = image
        self._signatures = read_signatures(ptx, source)
        self._handles: dict[tuple[int, int, str], c_void_p] = {}
        self.ptx = ptx
        weakref.finalize(self, _unload, self._handles)

    def __repr__(self) -> str:
        return f"<module of {', '.join(map(str, self._signatures)) or 'no kernels'}>"

    @property
    def kernels(self) -> list[Kernel]:
        return [Kernel(self, signature) for signature in self._signatures]

    def __getitem__(self, name: str) -> Kernel:
        def spellings(signature: Signature) -> list[str]:
            types = ",".join(parameter.declared for parameter in signature.parameters)
            return [each.replace(" ", "") for each in (signature.name, f"{signature.name}({types})", str(signature))]

        found = [signature for signature in self._signatures if name.replace(" ", "") in spellings(signature)]
        if len(found) == 1:
            return Kernel(self, found[0])
        choices = "; ".join(map(str, found or self._signatures)) or "none"
        problem = "several kernels are" if found else "no kernel is"
        raise KeyError(f"{problem} called {name}. The choices are: {choices}")

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(error.args[0]) from None

    def _handle(self) -> c_void_p:
        # A tool takes the image that suits it when the module loads, so each tool gets a load of its own.
        key = (driver().resets, driver().context(), driver().tool)
        if key not in self._handles:
            handle = c_void_p()
            driver().call("cuModuleLoadData", byref(handle), self._image)
            self._handles[key] = handle
        return self._handles[key]


def compile(source: str | Path, *, options: Sequence[str] = (), instantiate: Sequence[str] = ()) -> Module:
    """Compiles CUDA C++, given as text or as a file's path.

    ``options`` are those of ``heddle cc``, such as ``["-DN=16", "--use_fast_math"]``. ``instantiate`` names the
    instances of templates to make, such as ``["scale<float>"]``.
    """
    if isinstance(options, str) or isinstance(instantiate, str):
        raise TypeError("`options` and `instantiate` are lists of strings")
    if isinstance(source, Path):
        text = source.read_text(encoding="utf-8", errors="replace")
        unit, folder = sources.line_directive(source.absolute(), 1) + text, source.absolute().parent
    else:
        text, unit, folder = source, sources.located(source), Path.cwd()
    unit += "\n" + sources.line_directive("instantiate", 1)
    unit += "".join(f"__device__ void* heddle_instance_{at} = (void*){name};\n" for at, name in enumerate(instantiate))
    names_target = any(option.startswith(("-arch", "--gpu-arch", "-gencode")) for option in options)
    target = [] if names_target else [f"-arch=compute_{max(driver().architecture(), 75)}"]
    with tempfile.TemporaryDirectory(prefix="heddle-") as scratch:
        file, image = Path(scratch, "module.cu"), Path(scratch, "image")
        file.write_text(unit, encoding="utf-8")
        result = installation.run(
            "cc", "-fatbin", *target, *options, "-I", folder, "--keep", "--keep-dir", scratch, file, "-o", image
        )
        if result.returncode != 0:
            raise CompileError(result.stderr.strip())
        if result.stderr.strip():
            warnings.warn(result.stderr.strip(), stacklevel=2)
        return Module(image.read_bytes(), max(Path(scratch).glob("*.ptx")).read_text(errors="replace"), text)
