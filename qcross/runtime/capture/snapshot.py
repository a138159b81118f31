"""Copies a user's circuit between processes by value: `pickle` stores lambdas and script classes only by name."""

import importlib.util
import sys
from pathlib import Path
from typing import Any


def _import_cloudpickle(module_path: str) -> Any:
    """Import the pure-Python cloudpickle at `module_path`, because an SDK's environment may lack it."""
    if "cloudpickle" not in sys.modules:
        module_spec = importlib.util.spec_from_file_location("cloudpickle", module_path)
        assert module_spec and module_spec.loader
        sys.modules["cloudpickle"] = module = importlib.util.module_from_spec(module_spec)
        module_spec.loader.exec_module(module)
    return sys.modules["cloudpickle"]


def dump_circuits(circuits: list[Any], source_path: str, cloudpickle_path: str) -> list[bytes]:
    cloudpickle = _import_cloudpickle(cloudpickle_path)
    directory = Path(source_path).resolve().parent
    for name, module in list(sys.modules.items()):
        # The modules that were imported from the script's directory are stored by value too.
        module_file = vars(module).get("__file__") if hasattr(module, "__dict__") else None
        module_stem = directory.joinpath(*name.split("."))
        if module_file in (f"{module_stem}.py", str(module_stem / "__init__.py")):
            cloudpickle.register_pickle_by_value(module)
    distinct_circuits = {id(circuit): circuit for circuit in circuits}
    pickles = {key: cloudpickle.dumps(circuit) for key, circuit in distinct_circuits.items()}
    return [pickles[id(circuit)] for circuit in circuits]


def load_circuit(payload: bytes, cloudpickle_path: str) -> Any:
    return _import_cloudpickle(cloudpickle_path).loads(payload)
