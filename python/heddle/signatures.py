"""What kernels a module has and what they take: sizes from the PTX, types from the symbol, names from the source."""

import ctypes
import re
from dataclasses import dataclass

_NUMPY_TYPES = {
    spelling: dtype
    for dtype, spellings in {
        "bool": "bool",
        "int8": "char, signed char, int8_t",
        "uint8": "unsigned char, uint8_t",
        "int16": "short, int16_t",
        "uint16": "unsigned short, uint16_t",
        "int32": "int, int32_t",
        "uint32": "unsigned, unsigned int, uint32_t",
        "int64": "long, long long, int64_t, ptrdiff_t",
        "uint64": "unsigned long, unsigned long long, uint64_t, size_t",
        "float16": "__half, half",
        "float32": "float",
        "float64": "double",
    }.items()
    for spelling in spellings.split(", ")
}
_ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)")
_PTX_PARAMETER = re.compile(r"\.param\b.*?\.[bsuf](\d+)\b[^,\[\n]*(?:\[(\d+)\])?")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


@dataclass(frozen=True)
class Parameter:
    name: str
    declared: str
    """Its type in C++. Empty if neither the symbol nor the source tells."""
    size: int
    is_struct: bool

    @property
    def is_pointer(self) -> bool:
        return "*" in self.declared

    @property
    def is_input(self) -> bool:
        return self.declared.count("*") == 1 and "const" in self.declared.partition("*")[0].split()

    @property
    def dtype(self) -> str | None:
        """Its NumPy type, or that of what it points at. None for a struct, ``void`` or a pointer to pointers."""
        words = re.sub(r"\b(const|volatile|__restrict(__)?|std::)", " ", self.declared).replace("*", " ", 1).split()
        return _NUMPY_TYPES.get(" ".join(words))


@dataclass(frozen=True)
class Signature:
    symbol: str
    name: str
    """As C++ spells it, such as ``blas::scale<float>``."""
    parameters: tuple[Parameter, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{each.declared} {each.name}'.strip() for each in self.parameters)})"


def _demangle(symbol: str) -> str | None:
    demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    text = demangle(symbol.encode(), None, None, None) if symbol.startswith("_Z") else None
    if text is None:
        return None
    result = ctypes.string_at(text).decode()
    ctypes.CDLL(None).free(ctypes.c_void_p(text))
    return result.replace("(anonymous namespace)::", "")


def _split_list(text: str) -> list[str]:
    """The items of the bracketed list that `text` opens with."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "(<[{") - (character in ")>]}")
        if depth == 0:
            break
        if character == "," and depth == 1:
            items.append("")
        else:
            items[-1] += character
    items[0] = items[0][1:]
    return [item.strip() for item in items if item.strip() not in ("", "void")]


def _name_and_types(demangled: str) -> tuple[str, list[str]]:
    depth = 0
    for at in reversed(range(len(demangled))):
        depth += (demangled[at] == ")") - (demangled[at] == "(")
        if depth == 0:
            break
    return demangled[:at].removeprefix("void "), _split_list(demangled[at:])


def _declarations(source: str, name: str, count: int) -> list[tuple[str, str]]:
    """The type and name of each parameter, as the source gives them."""
    bare = re.escape(name.partition("<")[0].rpartition("::")[2])
    for found in re.finditer(rf"__global__[^;{{]*?\b{bare}\s*(?=\()", source):
        items = [re.fullmatch(r"(.*\W)(\w+)\s*(\[.*)?", item, re.DOTALL) for item in _split_list(source[found.end() :])]
        if len(items) == count:
            return [(item[1].strip() + ("*" if item[3] else ""), item[2]) if item else ("", "") for item in items]
    return [("", "")] * count


def without_comments(source: str) -> str:
    return _COMMENT.sub(" ", source)


def read_signatures(ptx: str, source: str) -> list[Signature]:
    source = without_comments(source)
    signatures = []
    for symbol, listing in dict(_ENTRY.findall(ptx)).items():
        sizes = [(int(bits) // 8 * int(count or 1), bool(count)) for bits, count in _PTX_PARAMETER.findall(listing)]
        demangled = _demangle(symbol)
        name, types = _name_and_types(demangled) if demangled else (symbol, [])
        parameters = (
            Parameter(own_name or f"#{at + 1}", types[at] if len(types) == len(sizes) else declared, *sizes[at])
            for at, (declared, own_name) in enumerate(_declarations(source, name, len(sizes)))
        )
        signatures.append(Signature(symbol, name, tuple(parameters)))
    return signatures
