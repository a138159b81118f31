"""MinimumPoint raises TypeError (cu, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (23 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap

alpha = Parameter("alpha")
values = {"alpha": 7 * pi / 4}
circuit = QuantumCircuit(2)
circuit.cu(1.0, alpha, alpha, 1.0, 0, 1)

print('expected: transpile succeeds', flush=True)
try:
    coupling_map = CouplingMap([(0, 1)])
    coupling_map.make_symmetric()
    backend = GenericBackendV2(coupling_map.size(), ["rz", "sx", "x", "cx"], coupling_map=coupling_map, control_flow=True, seed=1)
    circuit = transpile(circuit, backend, optimization_level=3, seed_transpiler=0)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
