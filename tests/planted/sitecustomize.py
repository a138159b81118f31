"""Injects faults into the real SDKs in every process that has this directory on its PYTHONPATH.

PLANTED_FAULTS is a comma-separated list of function names without `inject_`. Each patches its module on import.
"""

import os
import re
import signal
import time
from pathlib import Path

import wrapt

FAULTS = {}


def register_fault(module):
    def add_fault(inject_fault):
        FAULTS[inject_fault.__name__.removeprefix("inject_")] = module, inject_fault
        return inject_fault

    return add_fault


def patch_output(target_object, name, transform):
    """Apply `transform` to the return value of `owner.name`."""
    wrapt.wrap_function_wrapper(
        target_object,
        name,
        lambda original_function, _, args, kwargs: transform(original_function(*args, **kwargs)),
    )


def make_dag_rewriter(name, make_gate):
    """Return a function that replaces each gate `name` in a Qiskit DAG by the result of `make_gate`."""

    def rewrite_dag(dag):
        for node in dag.named_nodes(name):
            dag.substitute_node(node, make_gate(node.op))
        return dag

    return rewrite_dag


def make_cirq_rewriter(predicate, transform):
    def rewrite_circuit(circuit):
        return circuit.map_operations(
            lambda operation: transform(operation) if predicate(operation.gate) else operation
        )

    return rewrite_circuit


@register_fault("qiskit")
def inject_pass_inverts_csdg(qiskit):
    patch_output(
        qiskit.transpiler.passes.InverseCancellation,
        "run",
        make_dag_rewriter("csdg", lambda operation: operation.inverse()),
    )


@register_fault("qiskit")
def inject_pass_overwrites_ryy_angle(qiskit):
    rewrite_dag = make_dag_rewriter("ryy", lambda operation: qiskit.circuit.library.RYYGate(0.5))
    patch_output(qiskit.transpiler.passes.InverseCancellation, "run", rewrite_dag)


@register_fault("qiskit.transpiler.passes.optimization.remove_identity_equiv")
def inject_pass_segfaults_on_dcx(module):
    def raise_segfault(original_function, _, args, kwargs):
        if "dcx" in args[0].count_ops():
            os.kill(os.getpid(), signal.SIGSEGV)
        return original_function(*args, **kwargs)

    # Patched inside the pass's `run`, so that the stack matches a crash in its native code.
    wrapt.wrap_function_wrapper(module, "remove_identity_equiv", raise_segfault)


@register_fault("qiskit.qpy")
def inject_qpy_drops_iswap(qpy):
    def drop_iswap(circuits):
        for circuit in circuits:
            circuit.data = [instruction for instruction in circuit.data if instruction.name != "iswap"]
        return circuits

    patch_output(qpy, "load", drop_iswap)


@register_fault("qiskit")
def inject_qpy_corrupts_transpiled_circuit(qiskit):
    """The trigger is the circuit's name, which the importer does not record."""
    from qiskit import qpy

    def append_x(circuits):
        if circuits[0].name == "transpiled":
            circuits[0].x(0)
        return circuits

    patch_output(qiskit, "transpile", lambda circuit: circuit.copy("transpiled"))
    patch_output(qpy, "load", append_x)


@register_fault("qiskit.qasm2")
def inject_writer_emits_cry_for_crx(qasm2):
    patch_output(qasm2, "dumps", lambda text: re.sub(r"^crx\(", "cry(", text, flags=re.MULTILINE))


@register_fault("qiskit_qasm3_import")
def inject_reader_parses_cy_as_cz(importer):
    def parse_with_fault(original_function, _, args, kwargs):
        return original_function(re.sub(r"^cy ", "cz ", args[0], flags=re.MULTILINE), **kwargs)

    wrapt.wrap_function_wrapper(importer, "parse", parse_with_fault)


@register_fault("cirq")
def inject_transformer_drops_toffoli(cirq):
    patch_output(cirq, "eject_z", make_cirq_rewriter(lambda gate: gate == cirq.CCX, lambda operation: []))


@register_fault("cirq")
def inject_cswap_decomposition_is_truncated(cirq):
    patch_output(cirq.CSwapGate, "_decompose_", lambda operations: list(operations)[1:])


@register_fault("cirq")
def inject_json_inverts_xx(cirq):
    patch_output(
        cirq, "read_json", make_cirq_rewriter(lambda gate: isinstance(gate, cirq.XXPowGate), cirq.inverse)
    )


@register_fault("cirq")
def inject_transformer_raises_on_ccz(cirq):
    def raise_error(_operation):
        raise KeyError('<b>"ccz"</b> `isn\'t` $(here)')

    patch_output(
        cirq, "drop_negligible_operations", make_cirq_rewriter(lambda gate: gate == cirq.CCZ, raise_error)
    )


@register_fault("cirq")
def inject_transformer_hangs_on_cswap(cirq):
    rewrite_circuit = make_cirq_rewriter(lambda gate: gate == cirq.CSWAP, lambda _operation: time.sleep(3600))
    patch_output(cirq, "eject_phased_paulis", rewrite_circuit)


@register_fault("cirq")
def inject_transformer_spins(cirq):
    def run_infinite_loop(_circuit):
        Path("spinning").touch()
        while True:
            pass

    patch_output(cirq, "eject_z", run_infinite_loop)


@register_fault("cirq")
def inject_sampler_is_biased(cirq):
    def bias_records(records):
        for shots in records.values():
            shots[::5, :, 0] = 1
        return records

    patch_output(cirq.DensityMatrixSimulator, "_run", bias_records)


@register_fault("pyquil")
def inject_quil_text_shifts_angles(pyquil):
    def shift_angles(text):
        return re.sub(r"\((-?\d+\.\d+)\)", lambda angle: f"({float(angle[1]) + 0.01})", text)

    patch_output(pyquil.Program, "out", shift_angles)


@register_fault("pyquil.simulation.tools")
def inject_unitary_is_transposed(tools):
    patch_output(tools, "program_unitary", lambda matrix: matrix.T)


@register_fault("qiskit")
def inject_transpile_fails_after_reuse(qiskit):
    calls = []

    def corrupt_after_three_calls(circuit):
        calls.append(None)
        if len(calls) > 3:
            circuit.x(0)
        return circuit

    patch_output(qiskit, "transpile", corrupt_after_three_calls)


for _name in filter(None, os.environ.get("PLANTED_FAULTS", "").split(",")):
    _module, _inject_fault = FAULTS[_name]
    wrapt.register_post_import_hook(_inject_fault, _module)
