"""A little PyTorch work on the GPU, which must equal the same work on the CPU."""

import torch


def model(values: torch.Tensor) -> torch.Tensor:
    return (values * 3 + 1).relu() - values


values = torch.arange(-(1 << 19), 1 << 19, dtype=torch.int32)
if not torch.equal(model(values.cuda()).cpu(), model(values)):
    raise SystemExit("the GPU's result differs from the CPU's")
