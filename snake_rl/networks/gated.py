"""A torso of gated blocks, which can also read a board along its lines."""

import itertools
import math
import warnings
from functools import cache

import torch
from torch import Tensor, nn

from snake_rl.games.game import Spec
from snake_rl.networks.torsos import Torso, initialised

_MOST_DENSE_CELLS = 81  # on a larger board, a CPU is faster with sparse products


class _GatedBlock(nn.Module):
    """Adds products of pairs of features (Shazeer, 2020). A product says "this and that" in one
    step, which is most of what reading a board takes."""

    def __init__(self, width: int, gates: int) -> None:
        super().__init__()
        self.first = initialised(nn.Linear(width, 2 * gates), gain=1)
        self.second = initialised(nn.Linear(gates, width), gain=0)

    def forward(self, x: Tensor) -> Tensor:
        gate, signal = self.first.forward(x).chunk(2, dim=1)
        return self.second.forward(gate.relu() * signal).add_(x)


def lines_of(rows: int, columns: int, length: int) -> Tensor:
    """[lines, cells]: 1 where a straight or diagonal run of `length` cells covers a cell."""
    steps = range(length)
    runs = [
        [(row + step * down) * columns + column + step * right for step in steps]
        for row, column in itertools.product(range(rows), range(columns))
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        if row + steps[-1] * down < rows and 0 <= column + steps[-1] * right < columns
    ]
    return torch.zeros(len(runs), rows * columns).scatter_(1, torch.tensor(runs), 1.0)


@cache
def _sparse_lines(rows: int, columns: int, length: int, channels: int) -> tuple[Tensor, Tensor]:
    """`lines_of`, and its transpose once for each channel."""
    lines = lines_of(rows, columns, length)
    with warnings.catch_warnings(action="ignore"):  # that this layout is in beta
        return lines.to_sparse_csr(), torch.block_diag(*[lines.T] * channels).to_sparse_csr()


class _LineReader(nn.Module):
    """A convolution along lines. Each line looks up its counts of the two seats' stones in one
    shared table, and each cell sums the lines through it. The table starts at random."""

    def __init__(self, spec: Spec, channels: int) -> None:
        super().__init__()
        self._planes, rows, columns = spec.planes
        self._counts, self._geometry = spec.line + 1, (rows, columns, spec.line, channels)
        self.lines = nn.Buffer(lines_of(rows, columns, spec.line), persistent=False)
        self.table = nn.Parameter(0.1 * torch.randn(channels, self._counts**2))
        self.cell = initialised(nn.Linear(self._planes, channels), gain=0)

    @property
    def _sparse(self) -> tuple[Tensor, Tensor] | None:
        return _sparse_lines(*self._geometry) if self.lines.shape[1] > _MOST_DENSE_CELLS else None

    def forward(self, planes: Tensor) -> Tensor:
        """[batch, planes × cells] to [batch, channels × cells]. Inside, the batch comes last."""
        channels, batch = len(self.table), planes.shape[0]
        stones = planes.T.contiguous().unflatten(0, (self._planes, -1))
        both = torch.add(stones[0].float(), stones[1], alpha=self._counts)
        sparse = self._sparse if planes.is_cpu and not torch.compiler.is_exporting() else None
        lines = sparse[0] if sparse else self.lines.float()
        entry = (lines @ both).round_().long().clamp_(max=self._counts**2 - 1)
        # In float32: each entry's gradient is a sum of thousands of terms, which bfloat16 loses.
        read = self.table.float().gather(1, entry.view(1, -1).expand(channels, -1))
        read = read.view(channels, len(self.lines), batch)
        if sparse:
            sums = (sparse[1] @ read.flatten(0, 1)).to(planes.dtype).view(channels, -1)
        else:
            covering = self.lines.T.expand(channels, -1, -1)
            sums = torch.bmm(covering, read.to(planes.dtype)).flatten(1)
        sums.addmm_(self.cell.weight, stones.flatten(1)).add_(self.cell.bias[:, None])
        return sums.relu_().view(channels * self.lines.shape[1], batch).T


class GatedTorso(Torso):
    def __init__(self, spec: Spec, width: int, gates: int, blocks: int, line_channels: int) -> None:
        super().__init__()
        self.width, self._board = width, math.prod(spec.planes)
        self.stem = initialised(nn.Linear(math.prod(spec.observation_shape), width), gain=1)
        self.reader = _LineReader(spec, line_channels) if spec.line and line_channels else None
        if self.reader:
            features = line_channels * math.prod(spec.planes[1:])
            self.from_lines = initialised(nn.Linear(features, width, bias=False), gain=0.5)
        self.blocks = nn.ModuleList(_GatedBlock(width, gates) for _ in range(blocks))

    def forward(self, x: Tensor) -> Tensor:
        features = self.stem.forward(x)
        if self.reader:
            features.addmm_(self.reader.forward(x[:, : self._board]), self.from_lines.weight.T)
        for block in self.blocks:
            features = block.forward(features)
        return features
