"""How the runtime chooses a driver, and how it behaves on one that is not heddle's."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import HOME, ROOT, TOOLKIT, Completed, Heddle

SOURCES = ROOT / "tests/api/runtime"
C_COMPILER = ("clang-19", "-I", TOOLKIT / "include")
STATIC_RUNTIME = (TOOLKIT / "lib64/libcudart_static.a", "-lstdc++", "-lpthread", "-ldl")


@dataclass
class Client:
    """A C program with the static runtime, on a machine whose libcuda.so.1 is the fake driver."""

    shell: Heddle

    def __call__(self, *arguments: object, program: str = "client", **variables: object) -> Completed:
        folder = self.shell.folder
        defaults = {"LD_LIBRARY_PATH": folder, "HEDDLE_DEVICE": None, "HEDDLE_HOME": HOME, "PATH": folder}
        return self.shell.execute(folder / program, *arguments, env=defaults | variables)

    def link(self, program: str, *arguments: object) -> None:
        self.shell.execute(*C_COMPILER, "client.o", *arguments, "-o", program)


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Client:
    shell = Heddle(tmp_path_factory.mktemp("fake"))
    shell.execute(*C_COMPILER, "-shared", "-fPIC", SOURCES / "fake_driver.c", "-o", "libcuda.so.1")
    shell.execute(*C_COMPILER, "-c", SOURCES / "client.c")
    made = Client(shell)
    made.link("client", *STATIC_RUNTIME)
    made.link("shared", TOOLKIT / "lib64/libcudart.so", f"-Wl,-rpath,{TOOLKIT}/lib64")
    return made


def uses_cpu(result: Completed) -> bool:
    return result.stdout.startswith("1 ") and "H100" in result.stdout and not result.stderr


@pytest.mark.parametrize("choice", [None, "auto", "gpu"])
def test_a_gpu_is_preferred(client: Client, choice: str | None) -> None:
    assert client("device", HEDDLE_DEVICE=choice).stdout == "1 fake GPU\n"


def test_the_cpu_can_be_chosen_beside_a_gpu(client: Client) -> None:
    assert uses_cpu(client("device", HEDDLE_DEVICE="cpu"))


@pytest.mark.parametrize(
    ("fault", "error", "reason"),
    [
        ({"FAKE_INIT": 100}, "cudaErrorNoDevice", "finds no GPU"),
        ({"FAKE_DEVICES": 0}, "cudaErrorNoDevice", "finds no GPU"),
        ({"FAKE_INIT": 100, "CUDA_VISIBLE_DEVICES": -1}, "cudaErrorNoDevice", 'CUDA_VISIBLE_DEVICES="-1"'),
        ({"FAKE_INIT": 34}, "cudaErrorStubLibrary", "stub library"),
        ({"FAKE_INIT": 803}, "cudaErrorSystemDriverMismatch", "cuInit fails"),
        ({"FAKE_VERSION": 11080}, "cudaErrorInsufficientDriver", "update the driver"),
    ],
)
def test_an_unusable_gpu_is_passed_over_or_explained(
    client: Client, fault: dict[str, int], error: str, reason: str
) -> None:
    assert uses_cpu(client("device", program="client", **fault))
    insisted = client("device", program="client", HEDDLE_DEVICE="gpu", **fault)
    assert insisted.stdout == f"0 {error}\n"
    assert reason in insisted.stderr
    assert insisted.stderr.count("\n") == 1


def test_a_driver_that_does_not_load_is_passed_over_or_explained(client: Client, tmp_path: Path) -> None:
    (tmp_path / "libcuda.so.1").write_text("not a library")
    assert uses_cpu(client("device", LD_LIBRARY_PATH=tmp_path))
    insisted = client("device", LD_LIBRARY_PATH=tmp_path, HEDDLE_DEVICE="gpu")
    assert insisted.stdout == "0 cudaErrorInsufficientDriver\n"
    assert "NVIDIA's driver does not load" in insisted.stderr


def test_an_unknown_choice_lists_the_good_ones(client: Client) -> None:
    result = client("device", HEDDLE_DEVICE="tpu")
    assert result.stdout == "0 cudaErrorInitializationError\n"
    assert "auto, cpu or gpu" in result.stderr


def test_the_cpu_device_is_found_through_a_link_on_the_path(client: Client, tmp_path: Path) -> None:
    (tmp_path / "heddle").symlink_to(Heddle.command)
    path = os.pathsep.join(["/nonexistent", str(tmp_path)])
    assert uses_cpu(client("device", HEDDLE_DEVICE="cpu", HEDDLE_HOME="/nonexistent", PATH=path))


def test_the_cpu_device_is_found_in_the_installation_that_built_the_program(client: Client) -> None:
    client.link("homed", client.shell.write("home.c", f'const char __heddle_home[] = "{HOME}";'), *STATIC_RUNTIME)
    assert uses_cpu(client("device", program="homed", HEDDLE_DEVICE="cpu", HEDDLE_HOME=None))


def test_the_shared_runtime_finds_the_cpu_device_beside_itself(client: Client) -> None:
    assert uses_cpu(client("device", program="shared", HEDDLE_DEVICE="cpu", HEDDLE_HOME=None))


def test_without_any_device_the_remedy_is_named(client: Client) -> None:
    result = client("device", HEDDLE_HOME=None, FAKE_INIT=100)
    assert result.stdout == "0 cudaErrorNoDevice\n"
    assert "set HEDDLE_HOME" in result.stderr
    assert "finds no GPU" in result.stderr


def test_driver_errors_become_runtime_errors(client: Client) -> None:
    assert client("errors", 0, 2, 201, 600, 700, 202, 4242).stdout.splitlines() == [
        "cudaSuccess cudaSuccess",
        "cudaErrorMemoryAllocation cudaErrorMemoryAllocation",
        "cudaErrorDeviceUninitialized cudaErrorDeviceUninitialized",
        "cudaErrorNotReady cudaSuccess",
        "cudaErrorIllegalAddress cudaErrorIllegalAddress",
        "cudaErrorUnknown cudaErrorUnknown",
        "cudaErrorUnknown cudaErrorUnknown",
    ]


def test_an_older_driver_fails_only_in_what_it_lacks(client: Client) -> None:
    assert client("older-driver").stdout == "7 9 0 2.5\ncudaErrorCallRequiresNewerDriver\n"


def test_device_code_is_loaded_once_and_only_when_used(client: Client) -> None:
    launch = ["launch work<<<2, 32>>>", "cudaSuccess"]
    assert client("launches").stdout.splitlines() == ["load used", *launch, *launch, "cudaErrorInvalidDeviceFunction"]


def test_device_code_that_does_not_load_is_reported_once(client: Client) -> None:
    result = client("launches", FAKE_LOAD=209)
    assert result.stdout.count("cudaErrorNoKernelImageForDevice") == 2
    assert result.stderr.count("no kernel image is available") == 1


def test_an_unsupported_call_names_itself(client: Client) -> None:
    result = client("unsupported")
    assert result.stdout == "cudaErrorNotSupported\n"
    assert result.stderr == "heddle: cudaGraphicsMapResources is not supported\n"


def test_a_program_may_define_an_entry_point_itself(client: Client) -> None:
    assert client("own-function").stdout == "cudaErrorTimeout\n"


def test_calls_are_reported_with_their_callers_only_while_observed(client: Client) -> None:
    answer = "cudaErrorIllegalAddress cudaErrorIllegalAddress"
    assert client("errors", 700, program="shared", FAKE_OBSERVED=0).stdout.splitlines() == [answer]
    assert client("errors", 700, program="shared", FAKE_OBSERVED=1).stdout.splitlines() == [
        f"begin cudaStreamQuery from {client.shell.folder / 'shared'}",
        "end 700 cudaErrorIllegalAddress",
        f"begin cudaGetLastError from {client.shell.folder / 'shared'}",
        "end 700 cudaErrorIllegalAddress",
        answer,
    ]
