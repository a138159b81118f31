"""Cirq results as Qiskit counts."""

import re
from collections.abc import Iterable

import cirq
import numpy as np

from bloqs.ext.counts import count_bitstrings


def get_qiskit_like_output(result: cirq.Result, keys: Iterable[str] | None = None) -> dict[str, int]:
    """Count the measured bit strings, with classical bit 0 rightmost.

    `keys` lists the measurement keys from bit 0 upwards; the default is all of them in natural order
    ("c2" before "c10"). A key gives one bit for each qubit it measured. A key that was measured several
    times contributes its last value, like a classical bit in Qiskit.
    """
    records = result.records
    if keys is None:
        keys = sorted(records, key=_get_natural_sort_key)
    selected_keys = [keys] if isinstance(keys, str) else [str(key) for key in keys]
    if not selected_keys:
        raise ValueError(f"no measurement key is selected: keys={keys!r}, the result has {list(records)}")
    for key in selected_keys:
        if key not in records:
            raise ValueError(f"the result has no measurement key {key!r}; it has {list(records)}")
    return count_bitstrings(np.hstack([records[key][:, -1, :] for key in selected_keys]))


def _get_natural_sort_key(key: str) -> list[str | int]:
    return [int(token) if token.isdecimal() else token for token in re.split(r"(\d+)", key)]
