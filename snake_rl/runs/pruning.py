"""Which checkpoints a run keeps."""

from collections.abc import Sequence


def pruned(steps: Sequence[int], keep: int | None) -> list[int]:
    """Those of the rising `steps` to delete. The one whose neighbours are closest goes first, but
    never the first or the latest two. So what is left is spread over the whole run."""
    left, gone = list(steps), []
    while keep is not None and len(left) > keep:
        gaps = {index: left[index + 1] - left[index - 1] for index in range(1, len(left) - 2)}
        gone.append(left.pop(min(gaps, key=gaps.__getitem__)))
    return gone
