"""Readout bits as a Qiskit counts dictionary."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def count_bitstrings(readout: ArrayLike) -> dict[str, int]:
    """Count the rows of a shots x bits array. Column 0 becomes the rightmost character."""
    bits = np.asarray(readout)
    if bits.ndim != 2:
        raise ValueError(f"readout must have shape (shots, bits), but got {bits.shape}")
    is_bit = (bits == 0) | (bits == 1)
    if not is_bit.all():
        raise ValueError(f"readout must contain only 0 and 1, but got {bits[~is_bit][0]}")
    return count_rows(bits[:, ::-1])


def count_rows(digits: NDArray[Any]) -> dict[str, int]:
    """Count the rows of `digits` (values 0 to 9). Keys are sorted, with column 0 leftmost."""
    shots, width = digits.shape
    text = (digits.astype(np.uint8) + ord("0")).tobytes().decode()
    return dict(sorted(Counter(text[shot * width : (shot + 1) * width] for shot in range(shots)).items()))
