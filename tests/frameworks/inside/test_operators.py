"""What training scripts do with PyTorch, on `cuda` and on `cpu`."""

import copy
import io

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

pytestmark = pytest.mark.filterwarnings("ignore:.*(beta|prototype|invariant|experimental)")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def assert_same(on_device, on_cpu, **tolerances):
    torch.testing.assert_close(on_device, on_cpu, check_device=False, **tolerances)


def assert_same_layer(layer, *inputs, **tolerances):
    """In its results, and in the gradients of its parameters."""
    results = []
    for device in "cuda", "cpu":
        moved = copy.deepcopy(layer).to(device)
        outputs = torch.utils._pytree.tree_leaves(moved(*(each.to(device) for each in inputs)))
        outputs = [each for each in outputs if each is not None and each.is_floating_point()]
        assert {each.device.type for each in outputs} == {device}
        sum(each.sin().sum() for each in outputs).backward()
        results.append((outputs, [each.grad for each in moved.parameters()], list(moved.buffers())))
    assert_same(*results, **({"rtol": 1e-4, "atol": 1e-4} | tolerances))


class TestMemory:
    def test_views_share_it(self):
        table = torch.zeros(4, 6, device="cuda")
        table[1:3, ::2] += 1
        table.T[5].fill_(2)
        assert table.sum(1).tolist() == [2, 5, 5, 2]
        with pytest.raises(RuntimeError, match="single memory location"):
            table.view(-1)[1:].add_(table.view(-1)[:-1])

    def test_out_keeps_its_memory_or_grows(self):
        x = torch.arange(6.0, device="cuda")
        room = torch.zeros(10, device="cuda")
        assert torch.add(x, 1, out=room[2:8]).data_ptr() == room[2:].data_ptr()
        assert room.tolist() == [0, 0, 1, 2, 3, 4, 5, 6, 0, 0]
        for out in torch.empty(0, device="cuda"), torch.empty(2, device="cuda").resize_(0):
            assert torch.mul(x, 2, out=out) is out
            assert out.tolist() == [0, 2, 4, 6, 8, 10]

    def test_a_large_result_is_made_in_place_and_freed(self, monkeypatch):
        x = torch.ones(1 << 18, device="cuda")
        before = torch.cuda.memory_allocated()
        monkeypatch.setattr("ctypes.memmove", None)
        y = x.exp().cumsum(0)
        assert torch.cuda.memory_allocated() - before == y.nbytes
        y.untyped_storage().resize_(0)
        assert torch.cuda.memory_allocated() == before

    def test_pinned_memory_and_streams(self):
        host = torch.arange(1000.0).pin_memory()
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            doubled = host.to("cuda", non_blocking=True) * 2
            back = torch.empty(1000, dtype=torch.half, pin_memory=True).copy_(doubled, non_blocking=True)
        stream.synchronize()
        assert host.is_pinned()
        assert_same(back, (host * 2).half())

    def test_a_loader_forks_and_pins(self):
        torch.ones(1, device="cuda")
        loader = torch.utils.data.DataLoader(torch.arange(8.0), batch_size=4, num_workers=1, pin_memory=True)
        assert [batch.cuda(non_blocking=True).sum().item() for batch in loader] == [6, 22]

    def test_saving_and_loading(self):
        x, file = torch.randn(5, 3, device="cuda"), io.BytesIO()
        torch.save({"x": x, "row": x[2]}, file)
        loaded = torch.load(io.BytesIO(file.getvalue()))
        torch.testing.assert_close(loaded, {"x": x, "row": x[2]})
        assert loaded["row"].data_ptr() == loaded["x"][2].data_ptr()


class TestFailures:
    @pytest.mark.parametrize(
        "mix",
        [
            lambda x: x + x.cpu(),
            lambda x: x @ x.cpu(),
            lambda x: torch.cat([x, x.cpu()]),
            lambda x: x.index_select(0, torch.tensor(0)),
            lambda x: torch.add(x, x, out=torch.empty(2, 2)),
            lambda x: functional.embedding(torch.tensor([0]), x),
        ],
    )
    def test_mixing_devices(self, mix):
        with pytest.raises(RuntimeError, match="same device"):
            mix(torch.ones(2, 2, device="cuda"))

    def test_what_a_gpu_takes_from_the_cpu(self):
        x = torch.arange(4.0, device="cuda")
        assert (x * torch.tensor(2))[torch.tensor([3, 1])].tolist() == [6, 2]
        assert (7 % (x + 2)).tolist() == [1, 1, 3, 2]
        assert (x.int() & 1).dtype is torch.int32

    def test_what_a_gpu_refuses(self):
        whole = torch.ones(2, 2, dtype=torch.long, device="cuda")
        with pytest.raises(RuntimeError, match="not implemented for 'Long'"):
            whole @ whole
        with pytest.raises(RuntimeError, match="device type for generator"):
            torch.rand(2, device="cuda", generator=torch.Generator())
        with pytest.raises(TypeError, match="numpy"):
            whole.numpy()

    def test_an_operator_without_a_kernel_is_named(self):
        with pytest.raises(NotImplementedError, match="_cslt_compress is not supported on heddle"):
            torch._cslt_compress(torch.ones(32, 32, dtype=torch.half, device="cuda"))


class TestRandomNumbers:
    def test_the_device_has_its_own_sequence(self):
        before = torch.get_rng_state()
        first, second = torch.rand(1000, device="cuda"), torch.rand(1000, device="cuda")
        assert torch.equal(torch.get_rng_state(), before)
        assert not torch.equal(first, second)
        assert abs(first.mean() - 0.5) < 0.05
        torch.cuda.manual_seed(0)
        assert torch.equal(torch.rand(1000, device="cuda"), first)

    def test_states_and_generators(self):
        x, state = torch.ones(100, device="cuda"), torch.cuda.get_rng_state()
        dropped = functional.dropout(x, 0.5)
        torch.cuda.set_rng_state(state)
        assert torch.equal(functional.dropout(x, 0.5), dropped)
        assert set(dropped.tolist()) == {0, 2}
        one, other = (torch.randperm(50, device="cuda", generator=torch.Generator("cuda").manual_seed(3)) for _ in "ab")
        assert torch.equal(one, other)

    def test_a_checkpoint_repeats_its_dropout(self):
        x = torch.ones(64, device="cuda", requires_grad=True)
        y = torch.utils.checkpoint.checkpoint(lambda x: functional.dropout(x, 0.5) * x, x, use_reentrant=False)
        y.sum().backward()
        assert torch.equal(x.grad, 2 * y)


class TestTraining:
    @pytest.mark.parametrize("kind", [torch.optim.AdamW, torch.optim.SGD])
    @pytest.mark.parametrize("form", ["foreach", "fused"])
    def test_optimisers(self, kind, form):
        layer, x = nn.Linear(8, 4), torch.randn(5, 8)
        results = []
        for device, options in ("cuda", {form: True}), ("cpu", {}):
            moved = copy.deepcopy(layer).to(device)
            optimiser = kind(moved.parameters(), lr=0.1, weight_decay=0.1, **options)
            for _ in range(3):
                optimiser.zero_grad()
                moved(x.to(device)).square().mean().backward()
                nn.utils.clip_grad_norm_(moved.parameters(), 0.5)
                optimiser.step()
            results.append(moved.weight)
        assert_same(*results)

    def test_autocast_and_the_scaler(self):
        model = nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8), nn.Linear(8, 3)).cuda()
        optimiser, scaler = torch.optim.Adam(model.parameters(), 0.05), torch.amp.GradScaler(init_scale=2.0**20)
        x, wanted, losses = torch.randn(16, 8, device="cuda"), torch.arange(16, device="cuda") % 3, []
        for _ in range(30):
            with torch.autocast("cuda"):
                scores = model(x)
                loss = functional.cross_entropy(scores, wanted)
                assert (scores.dtype, scores.softmax(1).dtype) == (torch.half, torch.float)
            optimiser.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            losses.append(loss.item())
        assert scaler.get_scale() < 2**20
        assert losses[-1] < losses[0] / 2

    def test_the_cpus_autocast_is_not_the_devices(self):
        x = torch.ones(2, 2, device="cuda")
        with torch.autocast("cpu"):
            assert (x @ x).dtype is torch.float

    @pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
    def test_convolutions(self, layout):
        layers = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Conv2d(8, 8, 3, groups=8), nn.MaxPool2d(2)
        model = nn.Sequential(*layers, nn.ConvTranspose2d(8, 2, 2)).to(memory_format=layout)
        x = torch.randn(2, 3, 12, 12).contiguous(memory_format=layout)
        assert_same_layer(model, x, atol=1e-3)
        assert model.cuda().half()(x.cuda().half()).is_contiguous(memory_format=layout)

    @pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
    def test_recurrent_layers(self, kind):
        layer, x = kind(4, 6, num_layers=2, bidirectional=True), torch.randn(5, 3, 4)
        assert_same_layer(layer, x)
        assert_same_layer(layer, nn.utils.rnn.pack_padded_sequence(x, [5, 3, 2]))
        with torch.inference_mode():
            assert_same(copy.deepcopy(layer).cuda()(x.cuda()), layer(x))

    def test_other_layers(self):
        assert_same_layer(nn.RMSNorm(8), torch.randn(3, 8))
        assert_same_layer(nn.EmbeddingBag(9, 4), torch.tensor([[1, 2], [8, 1]]))
        assert_same_layer(nn.Embedding(9, 4, sparse=True), torch.tensor([1, 8, 1]))
        assert_same_layer(nn.TransformerEncoderLayer(16, 2, 16, dropout=0), torch.randn(5, 2, 16))

    def test_an_encoders_fast_path(self):
        encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, 16, batch_first=True), 2).eval()
        x, padding = torch.randn(2, 5, 16), torch.arange(5) >= torch.tensor([[5], [3]])
        with torch.no_grad():
            wanted = encoder(x, src_key_padding_mask=padding)
            assert_same(encoder.cuda()(x.cuda(), src_key_padding_mask=padding.cuda()), wanted)

    def test_transforms_and_modes(self):
        x = torch.randn(3, 4)
        derive = torch.func.vmap(torch.func.grad(lambda row: row.sin().square().sum()))
        assert_same(derive(x.cuda()), derive(x))
        with torch.device("cuda"), FlopCounterMode(display=False) as counter:
            assert (torch.ones(2, 3) @ torch.ones(3, 4)).is_cuda
        assert counter.get_total_flops() == 48

    def test_the_profiler_sees_each_operator_once(self):
        x = torch.ones(8, 8, device="cuda")
        with torch.profiler.profile() as profile:
            x @ x
        assert [event.name for event in profile.events() if event.name.startswith("aten")] == [
            "aten::matmul",
            "aten::mm",
        ]


class TestAttention:
    BACK_ENDS = (SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION)

    def attend(self, inputs, device, dtype, **options):
        leaves = [each.to(device, dtype).requires_grad_() for each in inputs]
        result = functional.scaled_dot_product_attention(*leaves, **options)
        return [each.float() for each in (result, *torch.autograd.grad(result.float().sin().sum(), leaves))]

    @pytest.mark.parametrize(
        ("back_end", "form"),
        [
            *((back_end, form) for back_end in BACK_ENDS for form in ("causal", "scaled")),
            (SDPBackend.FLASH_ATTENTION, "grouped"),
            (SDPBackend.EFFICIENT_ATTENTION, "biased"),
        ],
    )
    def test_each_back_end_agrees_with_the_cpu(self, back_end, form):
        options = {"causal": {"is_causal": True}, "scaled": {"scale": 0.3}, "grouped": {"enable_gqa": True}}.get(
            form, {}
        )
        shared = 2 if form == "grouped" else 4
        inputs = [torch.randn(2, 40, heads, 16).half().transpose(1, 2) for heads in (4, shared, shared)]
        inputs += [torch.randn(2, 1, 40, 40).half()] if form == "biased" else []
        with sdpa_kernel(back_end):
            got = self.attend(inputs, "cuda", torch.half, **options)
        assert_same(got, self.attend(inputs, "cpu", torch.float, **options), rtol=1e-2, atol=1e-2)

    @pytest.mark.parametrize("back_end", BACK_ENDS)
    def test_the_gradient_has_the_same_dropout(self, back_end):
        query = torch.zeros(1, 1, 64, 64, dtype=torch.half, device="cuda")
        value = torch.eye(64, dtype=torch.half, device="cuda").expand_as(query).clone().requires_grad_()
        with sdpa_kernel(back_end):
            weights = functional.scaled_dot_product_attention(query, query, value, dropout_p=0.5)
        weights.backward(value.detach())
        assert set(weights.flatten().tolist()) == {0, 2 / 64}
        assert torch.equal(value.grad, weights.mT)

    @pytest.mark.parametrize("dtype", [torch.half, torch.float])
    def test_sequences_of_different_lengths(self, dtype):
        rows = [torch.randn(length, 2, 16).to(dtype) for length in (5, 9)]
        nested = torch.nested.nested_tensor(rows, layout=torch.jagged, device="cuda", requires_grad=True)
        result = functional.scaled_dot_product_attention(*[nested.transpose(1, 2)] * 3)
        result.values().sum().backward()
        for got, gradient, row in zip(result.unbind(), nested.grad.unbind(), rows, strict=True):
            leaf = row.float().requires_grad_()
            wanted = functional.scaled_dot_product_attention(*[leaf.transpose(0, 1)] * 3)
            wanted.sum().backward()
            assert_same((got.float(), gradient.float()), (wanted, leaf.grad), rtol=1e-2, atol=1e-2)


class TestMathematics:
    def test_linear_algebra_and_fft(self):
        a = torch.randn(16, 16, dtype=torch.double)
        for function in torch.linalg.inv, torch.linalg.svdvals, torch.linalg.qr, torch.fft.fft2:
            assert_same(function(a.cuda()), function(a))
        assert_same(
            torch.fft.rfft(a.half().cuda()).to(torch.cfloat), torch.fft.rfft(a.half().float()), rtol=2e-3, atol=1e-2
        )

    @pytest.mark.parametrize("layout", [torch.sparse_coo, torch.sparse_csr])
    def test_sparse_tensors(self, layout):
        dense, other = torch.randn(6, 6).relu(), torch.randn(6, 6).relu()
        sparse = dense.cuda().to_sparse(layout=layout)
        assert_same(sparse @ other.cuda(), dense @ other)
        assert_same((sparse @ sparse).to_dense(), dense @ dense)
        sparse.mul_(2).add_(other.to_sparse(layout=layout).cuda())
        assert_same(sparse.cpu().to_dense(), 2 * dense + other)

    def test_float8_products(self):
        a, b = (torch.randn(32, 48, device="cuda").to(torch.float8_e4m3fn) for _ in "ab")
        for left, right in (torch.tensor(2.0), torch.tensor(0.25)), (torch.rand(32, 1), torch.rand(1, 32)):
            got = torch._scaled_mm(a, b.T, left.cuda(), right.cuda(), out_dtype=torch.bfloat16)
            assert_same(got, (a.float().cpu() @ b.float().cpu().T * left * right).bfloat16())
        with pytest.raises(RuntimeError, match="column-major"):
            torch._scaled_mm(a, b.T.contiguous(), left.cuda(), right.cuda())


class TestGraphs:
    def test_a_replay_reads_new_inputs_and_draws_new_numbers(self):
        x, count, graph = torch.zeros(4, device="cuda"), torch.zeros((), device="cuda"), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            count += 1
            y, noise = (x.abs() + 1).long() // (x.long() + 1), torch.rand(4, device="cuda")
        assert count.item() == 0
        x.fill_(-3)
        graph.replay()
        first = noise.clone()
        graph.replay()
        assert (count.item(), y.tolist()) == (2, [-2] * 4)
        assert not torch.equal(first, noise)

    def test_a_whole_training_step(self):
        model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.GELU(), nn.Linear(8, 2)).cuda()
        twin, x = copy.deepcopy(model), torch.randn(6, 4, device="cuda")
        optimisers = {
            each: torch.optim.Adam(each.parameters(), 0.01, eps=1e-3, capturable=True) for each in (model, twin)
        }

        def step(which):
            optimisers[which].zero_grad()
            which(x).square().mean().backward()
            optimisers[which].step()

        step(model)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step(model)
        for _ in range(2):
            graph.replay()
        for _ in range(3):
            step(twin)
        torch.testing.assert_close(model.state_dict(), twin.state_dict())
