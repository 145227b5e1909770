"""For `torchrun`: ranks that share a batch must end with the weights of one process that has all of it."""

import copy
import os
import sys

import torch
from torch import distributed, nn
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard

rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
distributed.init_process_group("nccl", device_id=torch.device("cuda", torch.cuda.current_device()))
torch.manual_seed(0)
batch = torch.randn(4 * size, 8, device="cuda")


def train(model, inputs):
    optimiser = torch.optim.AdamW(model.parameters(), 0.01, eps=1e-3)
    for _ in range(3):
        optimiser.zero_grad()
        model(inputs).square().mean().backward()
        optimiser.step()
    return model


def compare(wrap, weights_of, *middle):
    model = nn.Sequential(nn.Linear(8, 16), *middle, nn.GELU(), nn.Linear(16, 3)).cuda()
    alone = train(copy.deepcopy(model), batch)
    torch.testing.assert_close(weights_of(train(wrap(model), batch.chunk(size)[rank])), alone.state_dict())


def replicated():
    def wrap(model):
        return nn.parallel.DistributedDataParallel(nn.SyncBatchNorm.convert_sync_batchnorm(model))

    compare(wrap, lambda model: model.module.state_dict(), nn.BatchNorm1d(16))


def sharded():
    compare(fully_shard, lambda model: {name: each.full_tensor() for name, each in model.state_dict().items()})


def flat_sharded():
    compare(FullyShardedDataParallel, lambda model: model.state_dict())


def messages():
    own = torch.full((1 << 18,), float(rank), device="cuda")
    got = torch.empty_like(own)
    ring = [(distributed.irecv, got, (rank - 1) % size), (distributed.isend, own, (rank + 1) % size)]
    for request in distributed.batch_isend_irecv([distributed.P2POp(*each) for each in ring]):
        request.wait()
    assert got.unique().item() == (rank - 1) % size
    # The ranks queue these in opposite orders, which works only if neither call waits.
    groups, sums = [distributed.new_group() for _ in "ab"], [own + 1, own + 2]
    for group in groups:
        distributed.barrier(group)
    for request in [
        distributed.all_reduce(sums[at], group=groups[at], async_op=True) for at in (rank % 2, 1 - rank % 2)
    ]:
        request.wait()
    assert [each[0].item() for each in sums] == [sum(range(size)) + size, sum(range(size)) + 2 * size]
    names = [None] * size
    distributed.all_gather_object(names, f"rank {rank}")
    assert names == [f"rank {each}" for each in range(size)]


for part in sys.argv[1:]:
    globals()[part]()
    print(f"{part} {rank}\n", end="", flush=True)
distributed.destroy_process_group()
