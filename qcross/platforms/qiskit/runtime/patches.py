"""Caches the circuit-independent setup of `transpile`, which dominates its cost, in an SDK process.

Each set of options still builds its pass manager once, and every pass still runs. Reproducers and
`qcross.testing` do not use these patches.
"""

import json
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import stevedore
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.compiler import transpiler
from qiskit.transpiler import basepasses

_GATES = get_standard_gate_name_mapping()

vars(stevedore)["ExtensionManager"] = cache(stevedore.ExtensionManager)  # The installed plug-ins.
basepasses.signature = cache(basepasses.signature)  # Each pass's constructor.
for _name, _module in list(sys.modules.items()):
    if _name.startswith("qiskit.transpiler") and "get_standard_gate_name_mapping" in vars(_module):
        vars(_module)["get_standard_gate_name_mapping"] = _GATES.copy


def _cache_pass_managers(make_pass_manager: Callable[..., Any]) -> Callable[..., Any]:
    """Cache `make_pass_manager`. Without a device, its result depends only on JSON options, not on the seed."""

    @lru_cache(maxsize=128)
    def generate_from_json(options: str) -> Any:
        return make_pass_manager(**json.loads(options))

    def get_pass_manager(optimization_level: int, **options: Any) -> Any:
        options["optimization_level"] = optimization_level
        is_json = all(isinstance(value, int | float | str | list | None) for value in options.values())
        if not is_json or options.get("coupling_map") or options.get("initial_layout"):
            return make_pass_manager(**options)
        return generate_from_json(json.dumps(options | {"seed_transpiler": 0}))

    return get_pass_manager


transpiler.generate_preset_pass_manager = _cache_pass_managers(transpiler.generate_preset_pass_manager)
