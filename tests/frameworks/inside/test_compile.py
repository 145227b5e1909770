"""torch.compile, whose Triton kernels run on the device between operators that the host serves."""

import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close


def test_a_function():
    def function(x):
        return (x.sin() * 2).softmax(1)

    x = torch.randn(16, 64, device="cuda")
    assert_close(torch.compile(function)(x), function(x))


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU())
        self.layer = nn.TransformerEncoderLayer(32, 2, 32, dropout=0, batch_first=True)

    def forward(self, images):
        return self.layer(self.stem(images).flatten(2).mT).float().sin().mean()


@pytest.mark.parametrize(("mode", "narrows"), [("default", True), ("reduce-overhead", False)])
def test_training(mode, narrows):
    torch.manual_seed(0)
    eager, images = Model().cuda(), torch.randn(2, 3, 6, 6, device="cuda")
    twin = copy.deepcopy(eager)
    for model in eager, torch.compile(twin, mode=mode):
        optimiser = torch.optim.SGD(model.parameters(), 0.1)
        for _ in range(4):
            optimiser.zero_grad()
            with torch.autocast("cuda", enabled=narrows):
                model(images).backward()
            optimiser.step()
    assert_close(twin.state_dict(), eager.state_dict(), rtol=0, atol=2e-3 if narrows else 1e-5)
