"""One figure that rises as an agent gets better, in any game."""

from collections.abc import Mapping
from typing import Any

import numpy as np

SOURCES = ("ladder_playouts", "ladder_score", "mean_score")


def skill(metrics: Mapping[str, Any]) -> Any:
    """Of a line of metrics, or of columns of them. None if they do not tell yet.

    On the ladder, it is about the doublings of playouts that pure MCTS needs to draw level.
    """
    if "ladder_score" in metrics:
        return np.log2(metrics["ladder_playouts"]) + 2 * metrics["ladder_score"] - 1
    return metrics.get("mean_score")
