"""Libraries that call the driver or the runtime by themselves."""

import numpy as np
import pytest

LEFT, RIGHT = np.random.default_rng(0).standard_normal((2, 32, 32)).astype(np.float32)


def assert_near(got, wanted):
    np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4)


def test_tinygrad():
    from tinygrad import Device, Tensor, TinyJit

    assert Device.DEFAULT == "CUDA"
    weights, inputs, wanted = Tensor(RIGHT).contiguous().realize(), Tensor(LEFT).realize(), RIGHT

    @TinyJit
    def step():
        [gradient] = (inputs @ weights).relu().square().mean().gradient(weights)
        weights.assign(weights - gradient).realize()

    for _ in range(4):
        step()
        wanted = wanted - LEFT.T @ np.maximum(LEFT @ wanted, 0) * 2 / LEFT.size
    assert_near(weights.numpy(), wanted)


def test_taichi():
    import taichi

    taichi.init(arch=taichi.cuda, enable_fallback=False, device_memory_GB=0.25, offline_cache=False)

    @taichi.kernel
    def sum_of_sines(values: taichi.types.ndarray()) -> taichi.f32:
        total = 0.0
        for i, j in values:
            total += taichi.sin(values[i, j])
        return total

    assert sum_of_sines(LEFT) == pytest.approx(np.sin(LEFT).sum(), abs=1e-3)
