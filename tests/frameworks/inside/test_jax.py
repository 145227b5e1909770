"""JAX on `cuda`, against NumPy or its own CPU back end."""

import jax
import numpy as np
import pytest
from jax import numpy as jnp
from jax.experimental import pallas
from jax.experimental.pallas import triton as pallas_triton

MATRIX = np.random.default_rng(0).standard_normal((32, 32)).astype(np.float32)

COMPUTATIONS = {
    "softmax": jax.nn.softmax,
    "gradient": jax.grad(lambda x: jnp.tanh(jnp.dot(x, x / 8, precision="highest")).sum()),
    "narrow product": lambda x: jnp.dot(
        x.astype(jnp.bfloat16), x.astype(jnp.bfloat16), preferred_element_type="float32"
    ),
    "random": lambda x: x + jax.random.normal(jax.random.key(1), x.shape),
    "loop": lambda x: jax.lax.scan(lambda total, row: (total + row, total), x[0], x)[1],
    "sort": lambda x: jnp.sort(x, axis=1),
    "long sort": lambda x: jnp.sort(jnp.tile(x.ravel(), 32)),
    "convolution": jax.grad(lambda x: jax.lax.conv(x[None, None], x[None, None, :3, :3], (1, 1), "SAME").sum()),
    "fft": lambda x: jnp.fft.rfft(x).real,
    "solve": lambda x: jnp.linalg.solve(x + 10 * jnp.eye(32), x),
}


@pytest.mark.parametrize("name", COMPUTATIONS)
def test_a_computation_agrees_with_the_cpu(name):
    if name == "solve":
        pytest.importorskip("jax_cuda13_plugin", reason="heddle has no cuSOLVER for CUDA 12")
    function = jax.jit(COMPUTATIONS[name])
    result = function(MATRIX)
    assert result.device.platform == "gpu"
    np.testing.assert_allclose(result, function(jax.device_put(MATRIX, jax.devices("cpu")[0])), rtol=1e-4, atol=1e-4)


def test_a_pallas_kernel():
    def normalise(rows, result):
        raised = jnp.exp(rows[...])
        result[...] = raised / raised.sum(axis=1, keepdims=True)

    rows = pallas.BlockSpec((8, 32), lambda program: (program, 0))
    options = {"grid": (4,), "in_specs": [rows], "out_specs": rows, "compiler_params": pallas_triton.CompilerParams()}
    result = pallas.pallas_call(normalise, jax.ShapeDtypeStruct(MATRIX.shape, MATRIX.dtype), **options)(MATRIX)
    np.testing.assert_allclose(result, np.exp(MATRIX) / np.exp(MATRIX).sum(1, keepdims=True), rtol=1e-5)
