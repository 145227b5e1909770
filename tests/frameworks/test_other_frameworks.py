"""JAX, tinygrad and Taichi."""

import pytest
from environment import Python

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("command", ["run", "check"])
def test_jax(python: Python, command: str) -> None:
    python.need("jax")
    python.test("test_jax.py", command=command)


@pytest.mark.parametrize("library", ["taichi", "tinygrad"])
def test_library(python: Python, library: str) -> None:
    python.need(library)
    python.test("test_libraries.py", only=library)


# Each misuses an array of 100 elements, which its library would cut from a larger allocation or give out again.
OVERRUNS = {
    "jax": """
import jax
from jax.experimental import pallas
from jax.experimental.pallas import triton
def fill(out):
    out[pallas.ds(0, 128)] = jax.numpy.ones(128)
call = pallas.pallas_call(fill, jax.ShapeDtypeStruct((100,), "f4"), compiler_params=triton.CompilerParams())
call().block_until_ready()
""",
    "tinygrad": """
from tinygrad import Tensor
Tensor([1.0] * 100).realize()
Tensor.empty(100).sum().item()
""",
}


@pytest.mark.parametrize("library", OVERRUNS)
def test_the_checker_sees_through_a_pool(python: Python, library: str) -> None:
    python.need(library)
    [finding] = python.findings(python.heddle.write("script.py", OVERRUNS[library]), "--skip=warnings")
    assert finding["kind"] == ("uninitialized-read" if library == "tinygrad" else "out-of-bounds")
