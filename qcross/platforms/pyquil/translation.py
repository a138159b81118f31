"""The configuration for reading users' PyQuil programs, and for translating to its NumPy simulator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from qcross.lowering.decompositions import make_global_phase
from qcross.lowering.logic import lower_classical_logic
from qcross.lowering.memory import Readout
from qcross.platforms.translation_config import TranslationConfig
from qcross.program import Body, Operation, make_control
from qcross.program.features import get_gate_features
from qcross.program.instructions import get_qubits


def _decompose_cphase(control_state: int, target_state: int, node: Operation) -> Body:
    x_gates = (Operation("x", node.qubits[1:]),) * (1 - target_state)
    return (*x_gates, Operation("p", node.qubits, node.params, (make_control(control_state),)), *x_gates)


def _decompose_xy(node: Operation) -> Body:
    return (Operation("xx_plus_yy", node.qubits, (-node.params[0], 0.0)),)


_DECOMPOSITIONS: dict[str, Callable[[Operation], Body]] = {
    **{
        f"cphase{bits}": partial(_decompose_cphase, int(bits[0]), int(bits[1])) for bits in ("00", "01", "10")
    },
    "xy": _decompose_xy,
    "piswap": _decompose_xy,
    "pswap": lambda node: (
        Operation("swap", node.qubits),
        replace(node, name="rzz"),
        make_global_phase(node.params[0] / 2.0),
    ),
    "quil_fsim": lambda node: (*_decompose_xy(node), Operation("cp", node.qubits, node.params[1:])),
    "quil_can": lambda node: (
        Operation("rxx", node.qubits, node.params[1:2]),
        Operation("ryy", node.qubits, node.params[2:]),
        Operation("rzz", node.qubits, (-node.params[0],)),
    ),
    "phased_unitary": lambda node: (
        Operation("unitary", node.qubits, data=node.data),
        make_global_phase(node.params[0]),
    ),
}
_SERVER_CLIENTS = """
    get_qc list_quantum_computers local_forest_runtime QuantumComputer QVM QPU QVMCompiler QPUCompiler
    WavefunctionSimulator BenchmarkConnection
"""
_SERVER_CALLS = """
    QCSClient Executable client.QCSClient qvm.QVMClient qvm.run* qvm.api.run* qvm.api.get_* qvm.api.measure_*
    qpu.list_* qpu.isa.get_* qpu.api.submit* qpu.api.cancel_* qpu.api.retrieve_* qpu.translation.get_*
    qpu.translation.translate* compiler.quilc.QuilcClient compiler.quilc.compile_* compiler.quilc.get_*
    compiler.quilc.conjugate_* compiler.quilc.generate_*
"""
"""PyQuil calls its servers through `qcs_sdk`, in native code, where Python cannot intercept the connection."""
_SIMULATORS = ("NumpyWavefunctionSimulator", "ReferenceWavefunctionSimulator", "ReferenceDensitySimulator")

CONFIG = TranslationConfig(
    circuit_type="pyquil:Program",
    executions=(
        "pyquil.pyqvm:PyQVM.execute",
        "pyquil.pyqvm:PyQVM.execute_once",
        "pyquil.pyqvm:PyQVM.run",
        *(f"pyquil.simulation:{name}.do_program" for name in _SIMULATORS),
    ),
    stubs=(
        *(f"pyquil:api.{name}" for name in _SERVER_CLIENTS.split()),
        *(f"qcs_sdk:{name}" for name in _SERVER_CALLS.split()),
        "pyquil_for_azure_quantum",
    ),
    decompositions=_DECOMPOSITIONS,
    avoided_gates=get_gate_features(
        "barrier delay barenco piswap sqisw phased_unitary basis_permutation pauli_rotation"
    ),
    reserved_names=r"[A-Z]+|i|pi|mut|sin|cos|sqrt|exp|cis|substitute|block_diag|quil_\w+"
    r"|(memory|then|otherwise|loop)\d+|scratch\d*",
    lowercase_symbols=True,
    value_format="[{}]",
    count_state_qubits=lambda program: len({*get_qubits(program.operations), program.num_qubits - 1}),
    legalize_readout=lambda readout: Readout(lower_classical_logic(readout.program), readout.digits),
)
