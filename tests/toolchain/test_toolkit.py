"""Shells, makefiles and editors take heddle for the CUDA toolkit, and never get a part of another."""

import json
import shutil
import subprocess
from typing import Any

import pytest
from harness import TOOLKIT, Heddle

SMI = TOOLKIT / "bin/nvidia-smi"
HELLO = '__global__ void hello() { printf("hello\\n"); }\nint main() { hello<<<1, 1>>>(); cudaDeviceSynchronize(); }\n'


def in_environment(heddle: Heddle, script: str, **env: object) -> str:
    return heddle.execute("sh", "-ec", f'eval "$("$0" env)"\n{script}', heddle.command, env=env).stdout


def test_stand_ins_name_heddle_and_then_the_version_that_tools_match(heddle: Heddle) -> None:
    for command, line in [("nvcc --version", "release 13.0, V13.0"), ("nvidia-smi", "CUDA Version: 13.0")]:
        first, rest = in_environment(heddle, command).split("\n", 1)
        assert first.startswith("heddle ")
        assert line in rest


def test_environment_survives_quotes_and_repetition(heddle: Heddle) -> None:
    odd = "/it's a $folder"
    once = in_environment(heddle, "env | sort", LD_LIBRARY_PATH=odd)
    assert f"LD_LIBRARY_PATH={TOOLKIT}/lib64/cpu:{TOOLKIT}/lib64:{odd}\n" in once
    assert in_environment(heddle, 'eval "$(heddle env)"; env | sort', LD_LIBRARY_PATH=odd) == once
    assert "HEDDLE_MODEL=k40\n" in heddle("env", "--format", "plain", "--model", "k40").stdout
    assert "sh, fish, csh, plain" in heddle("env", "--format", "cmd", status=2).stderr


def test_makefile_builds_beside_another_toolkit(heddle: Heddle) -> None:
    for header in ("crt/host_config.h", "cuda.h"):
        heddle.write(f"cuda/include/{header}", "#error the other toolkit\n")
    heddle.write("own/own.h", "")
    heddle.write("hello.cu", f"#include <cuda.h>\n#include <own.h>\n{HELLO}")
    heddle.write("Makefile", "hello: hello.cu\n\t$(NVCC) -Icuda/include -o $@ $<\n")
    search = f"{heddle.folder}/cuda/include:{heddle.folder}/own"
    heddle.execute("make", f"NVCC={heddle.command.with_name('heddle-nvcc')}", env={"CPATH": search})
    assert heddle.execute("./hello").stdout == "hello\n"
    assert in_environment(heddle, 'echo "$CPATH"', CPATH=search) == f"{heddle.folder}/own\n"


def test_gcc_finds_the_headers_and_the_runtime(heddle: Heddle) -> None:
    heddle.write("hello.cu", HELLO)
    heddle.write("more.cpp", "#include <cuda_runtime.h>\n#include <cuda.h>\nint more() { return cuInit(0); }\n")
    script = (
        "nvcc -c hello.cu; g++ -MD -Wl,--trace hello.o more.cpp -L/absent/cuda/lib64 -lcudart -lcuda; cat *.d; ./a.out"
    )
    output = in_environment(heddle, script)
    assert f"{TOOLKIT}/lib64/libcudart.so" in output.replace("/../lib64", "")
    assert "/include/heddle/runtime/" in output
    assert output.endswith("hello\n")


def test_cmake_finds_the_driver_without_the_cuda_language(heddle: Heddle) -> None:
    heddle.write("main.c", "#include <cuda.h>\nint main(void) { return cuInit(0); }\n")
    heddle.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(sample C)
        find_package(CUDAToolkit REQUIRED)
        message(STATUS "found ${CUDAToolkit_VERSION} ${CUDAToolkit_INCLUDE_DIRS}")
        add_executable(sample main.c)
        target_link_libraries(sample CUDA::cuda_driver)
        """,
    )
    assert f"found 13.0.0 {TOOLKIT}/include" in in_environment(heddle, "cmake -B b; cmake --build b; b/sample")


def test_nvidia_smi_answers_queries(heddle: Heddle) -> None:
    two = {"HEDDLE_DEVICES": 2, "HEDDLE_MODEL": "a100"}
    query = "--query-gpu=index,compute_cap,memory.total,temperature.gpu"
    assert heddle.execute(SMI, query, "--format=csv", env=two).stdout.splitlines() == [
        "index, compute_cap, memory.total [MiB], temperature.gpu",
        "0, 8.0, 40960 MiB, [N/A]",
        "1, 8.0, 40960 MiB, [N/A]",
    ]
    bare = heddle.execute(SMI, "-i", 1, query, "--format=csv,noheader,nounits", env=two)
    assert bare.stdout == "1, 8.0, 40960, [N/A]\n"
    assert len(set(heddle.execute(SMI, "-L", env=two).stdout.splitlines())) == 2
    assert heddle.execute(TOOLKIT / "bin/__nvcc_device_query", env=two).stdout == "80\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--query-gpu=colour", "--format=csv"], "no field 'colour'"),
        (["--query-gpu=name"], "needs --format=csv"),
        (["-i", "3"], "no device 3"),
        (["topo", "-m"], "does not take topo"),
    ],
)
def test_nvidia_smi_refuses_by_name(heddle: Heddle, arguments: list[str], message: str) -> None:
    result = heddle.execute(SMI, *arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


class LanguageServer:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self.requests, self.replies = process.stdin, process.stdout

    def send(self, method: str, parameters: object, **identity: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **identity}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self, key: str, value: object) -> Any:
        while True:
            length = int(self.replies.readline().split()[1])
            self.replies.readline()
            if (message := json.loads(self.replies.read(length))).get(key) == value:
                return message


@pytest.mark.skipif(not shutil.which("clangd-19"), reason="clangd is not installed")
def test_clangd_parses_and_completes(heddle: Heddle) -> None:
    text = "__global__ void k(int* p) { atomicAdd(p, threadIdx.x); }\nint main() { k<<<1, 1>>>(0); cudaFree(0); }\n"
    source = heddle.write("k.cu", text)
    heddle.write(".clangd", heddle("env", "--clangd").stdout)
    command = "nvcc -forward-unknown-to-host-compiler --generate-code=arch=compute_80,code=[sm_80] -G -x cu -c k.cu"
    entry = {"directory": str(heddle.folder), "file": str(source), "command": command}
    heddle.write("compile_commands.json", json.dumps([entry]))
    start = [
        "timeout",
        "120",
        "clangd-19",
        "--log=error",
        "--sync",  # Otherwise the headers' names are indexed some time after the diagnostics.
        "--completion-parse=always",
        "--background-index=false",
        "--pch-storage=memory",
    ]
    with subprocess.Popen(start, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        clangd, document = LanguageServer(process), {"uri": source.as_uri()}
        clangd.send("initialize", {"capabilities": {}}, id=0)
        clangd.send("textDocument/didOpen", {"textDocument": document | {"languageId": "cuda", "text": text}})
        assert clangd.receive("method", "textDocument/publishDiagnostics")["params"]["diagnostics"] == []
        for line, typed, wanted in [(0, "threadIdx.", "y"), (0, "atomicA", "atomicAnd"), (1, "cudaF", "cudaFreeHost")]:
            position = {"line": line, "character": text.splitlines()[line].index(typed) + len(typed)}
            clangd.send("textDocument/completion", {"textDocument": document, "position": position}, id=1)
            assert wanted in [item["insertText"] for item in clangd.receive("id", 1)["result"]["items"]]
