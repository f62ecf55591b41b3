"""The optimisers of a recipe, and their schedule."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from stowly.training.network import Network
from stowly.training.settings import Recipe

_ADAM_SHARE = 0.6  # Of Muon's rate.
_WARM_UP_STEPS = 200
_WARM_UP_SHARE = 0.05  # A short run cannot spare all those steps.
_DECAY_FROM = 0.35
_MOMENTUM = 0.95
_DECAY = 0.04
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised (Jordan et al., 2024).

    Matrices of one shape go as one batch. `torch.optim.Muon` takes them one by one, in ten times the kernel launches.
    """

    def __init__(self, matrices: Iterable[Tensor], lr: float) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in matrices:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices, rate = group["params"], group["lr"]
            gradient, state = torch.stack([matrix.grad for matrix in matrices]), self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradient)
            update = _orthogonalised(gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM))
            torch._foreach_mul_(matrices, 1 - rate * _DECAY)
            # Scaled to the size of an AdamW update, so that the two rates compare.
            torch._foreach_add_(matrices, list(update), alpha=-rate * 0.2 * max(update.shape[1:]) ** 0.5)


def _orthogonalised(matrices: Tensor) -> Tensor:
    tall = matrices.shape[1] > matrices.shape[2]
    wide = (matrices.mT if tall else matrices).to(torch.bfloat16 if matrices.is_cuda else torch.float32)
    wide = wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-12)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return (wide.mT if tall else wide).float().contiguous()


class Optimisers:
    def __init__(self, network: Network, recipe: Recipe, learning_rate: float) -> None:
        self._scheduled = recipe.muon
        self._parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        if recipe.muon:
            matrices = [weight for name, weight in network.blocks.named_parameters() if name.endswith(".weight")]
            rest = [parameter for parameter in self._parameters if all(parameter is not other for other in matrices)]
            adam = torch.optim.AdamW(rest, _ADAM_SHARE * learning_rate, (0.9, 0.98), fused=True)
            self._each = [adam, Muon(matrices, learning_rate)]
        else:
            self._each = [torch.optim.AdamW(self._parameters, learning_rate, fused=True)]

    def step(self, steps_done: int, share_done: float) -> None:
        """Apply the gradients and clear them. The schedule follows the clock, so it ends at 0 on any hardware."""
        warmed = max((steps_done + 1) / _WARM_UP_STEPS, share_done / _WARM_UP_SHARE)
        factor = max(0, min(warmed, 1, (1 - share_done) / (1 - _DECAY_FROM))) if self._scheduled else 1
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        for optimiser in self._each:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * factor
            optimiser.step()
            optimiser.zero_grad(set_to_none=False)

    def state(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._each]

    def restore(self, states: list[dict[str, Any]]) -> None:
        for optimiser, state in zip(self._each, states, strict=True):
            optimiser.load_state_dict(state)
