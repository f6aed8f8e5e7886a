"""Names for array types. Each use states the shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bools = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Floats = NDArray[np.float32]
type Ints = NDArray[np.integer[Any]]

type Weights = dict[str, Floats]  # by parameter name, always float32

# What a part hands over for a checkpoint: nested dicts and lists of arrays and JSON values.
type State = dict[str, Any]
