"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

With nothing to rotate it is Adam, which is `optimiser.precondition=false`.
"""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from snake_rl.arrays import State, Weights
from snake_rl.networks.optimiser_settings import OptimiserSettings

_LONGEST_ROTATED_SIDE = 1024  # an eigendecomposition costs the cube of it
_MEASURE_EVERY = 2  # updates
_WARM_UP = 10  # updates, during which the basis rests on very few gradients
_EPSILON = 1e-8


def _transform(matrix: Tensor, change: Tensor, side: int) -> None:
    matrix.copy_(matrix @ change if side else change.T @ matrix)


class _Basis:
    """For one matrix: the covariances of its gradient's rows and of its columns, and their
    eigenvectors. Side 0 is the rows'."""

    def __init__(self, like: Tensor) -> None:
        sizes = {side: n for side, n in enumerate(like.shape) if n <= _LONGEST_ROTATED_SIDE}
        self.covariance = {side: like.new_zeros(n, n) for side, n in sizes.items()}
        self.vectors = {side: torch.eye(n, device=like.device) for side, n in sizes.items()}
        turned = {side: vectors.T for side, vectors in self.vectors.items()}  # views
        self._forth = turned.get(0), self.vectors.get(1)
        self._back = self.vectors.get(0), turned.get(1)

    def measure(self, gradient: Tensor, decay: float) -> None:
        for side, covariance in self.covariance.items():
            rows = gradient.T if side else gradient
            covariance.addmm_(rows, rows.T, beta=decay, alpha=1 - decay)

    def refresh(self, momentum: Tensor, variance: Tensor) -> None:
        """Move to the current eigenvectors, and carry Adam's two moments along. A variance left
        in the old basis can be near 0 where the momentum now is not, which makes a huge step."""
        for side, covariance in self.covariance.items():
            # An input that is always 0 leaves a singular matrix, on which float32 can fail.
            precise = covariance.double()
            precise.diagonal().add_(1e-12)
            vectors = torch.linalg.eigh(precise).eigenvectors.float()
            change = self.vectors[side].T @ vectors
            _transform(momentum, change, side)
            _transform(variance, change.square(), side)
            self.vectors[side].copy_(vectors)

    def rotate(self, matrix: Tensor) -> None:
        self._multiply(matrix, *self._forth)

    def rotate_back(self, matrix: Tensor) -> None:
        self._multiply(matrix, *self._back)

    @staticmethod
    def _multiply(matrix: Tensor, left: Tensor | None, right: Tensor | None) -> None:
        if left is not None and right is not None:
            torch.mm(left.mm(matrix), right, out=matrix)
        elif left is not None:
            matrix.copy_(left.mm(matrix))
        elif right is not None:
            matrix.copy_(matrix.mm(right))


class Optimiser:
    """Holds the float32 master copy of the weights, as one vector, so that most of a step is a
    handful of torch calls however many layers there are."""

    def __init__(self, settings: OptimiserSettings, parameters: Mapping[str, Tensor]) -> None:
        self._settings = settings
        self._shapes = {name: parameter.shape for name, parameter in parameters.items()}
        self._flat = torch.cat([p.detach().float().flatten() for p in parameters.values()])
        self._work, self._momentum, self._variance = torch.zeros_like(self._flat.expand(3, -1))
        self._steps = 0
        self.parameters = self._split(self._flat)
        self._gradients = list(self._split(self._work).values())
        work, momentum, variance = (
            {name: part.view(len(part), -1) for name, part in self._split(flat).items()}
            for flat in (self._work, self._momentum, self._variance)
        )
        self._rotated = {
            name: (_Basis(work[name]), work[name], momentum[name], variance[name])
            for name, weight in self.parameters.items()
            if settings.precondition and weight.ndim > 1
        }

    def step(self, gradients: Sequence[Tensor], rate: float) -> float:
        """Returns the gradient's norm before clipping. If it is not finite, nothing changes."""
        settings, work = self._settings, self._work
        torch._foreach_copy_(self._gradients, list(gradients))
        norm = float(torch.linalg.vector_norm(work))
        if not math.isfinite(norm):
            return norm
        if norm > settings.max_gradient_norm:
            work.mul_(settings.max_gradient_norm / norm)

        done, self._steps = self._steps, self._steps + 1
        refresh = done % settings.refresh == 0 or (
            done < settings.refresh and done.bit_count() == 1
        )
        for basis, gradient, momentum, variance in self._rotated.values():
            if done % _MEASURE_EVERY == 0:
                basis.measure(gradient, settings.covariance_decay)
            if refresh:
                basis.refresh(momentum, variance)
            basis.rotate(gradient)

        self._momentum.lerp_(work, 1 - settings.beta1)
        self._variance.lerp_(work.square_(), 1 - settings.beta2)
        torch.div(self._variance, 1 - settings.beta2**self._steps, out=work)
        torch.div(self._momentum, work.sqrt_().add_(_EPSILON), out=work)

        for basis, direction, *_ in self._rotated.values():
            basis.rotate_back(direction)
        warmth = min(1, self._steps / _WARM_UP) if self._rotated else 1
        self._flat.add_(work, alpha=-rate * warmth / (1 - settings.beta1**self._steps))
        return norm

    def weights(self) -> Weights:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.parameters.items()}

    def state(self) -> State:
        """All but the weights."""
        arrays = {name: tensor.cpu().numpy().copy() for name, tensor in self._tensors().items()}
        return {"steps": self._steps, "tensors": arrays}

    def restore(self, state: State) -> None:
        self._steps = state["steps"]
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(state["tensors"][name]))

    def _tensors(self) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {}
        for kind, flat in {"momentum": self._momentum, "variance": self._variance}.items():
            tensors |= {f"{name}.{kind}": part for name, part in self._split(flat).items()}
        for name, (basis, *_) in self._rotated.items():
            for side in basis.vectors:
                tensors[f"{name}.covariance{side}"] = basis.covariance[side]
                tensors[f"{name}.vectors{side}"] = basis.vectors[side]
        return tensors

    def _split(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([shape.numel() for shape in self._shapes.values()])
        return {
            name: part.view(shape)
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }
