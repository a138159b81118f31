"""Tests that `transpile` returns the same output in a patched SDK process and in this unpatched process."""

import pytest

from qcross.platforms.qiskit.steps.compilers import CLIFFORD_T_BASES, UNIVERSAL_BASES
from qcross.runtime.protocol import Request

# Consecutive calls differ in circuit and seed, so a cached pass manager that keeps state changes an output.
TRANSPILE_SOURCE = """
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.random import random_circuit, random_clifford_circuit
from qiskit.compiler import transpiler
from qiskit.transpiler import CouplingMap

def describe_circuit(circuit):
    items = [
        (item.name, [circuit.find_bit(qubit).index for qubit in item.qubits], list(map(describe_value, item.params)))
        for item in circuit.data
    ]
    return items, str(circuit.global_phase), circuit.layout and circuit.layout.final_index_layout()

def describe_value(value):
    return describe_circuit(value) if isinstance(value, QuantumCircuit) else str(value)

dynamic = QuantumCircuit(5, 1)
dynamic.crx(Parameter("theta"), 0, 3)
dynamic.swap(1, 3)
dynamic.measure(0, 0)
with dynamic.if_test((0, 1)):
    dynamic.mcx([0, 1, 2], 3)
rotations = QuantumCircuit(2)
rotations.rz(0.3, 0)
rotations.crx(1.1, 0, 1)
options = dict({options})
if "t" in options.get("basis_gates", ()):
    circuits = [rotations, random_clifford_circuit(3, 12, ["h", "s", "cx", "swap"], seed=1), rotations]
else:
    circuits = [random_circuit(5, 6, seed=1), dynamic, random_circuit(3, 8, seed=2)]
outputs = [
    describe_circuit(transpile(circuit, optimization_level={level}, seed_transpiler=seed, **options))
    for seed in (1, 22, 333)
    for circuit in circuits
]
text = "\\n".join([transpiler.generate_preset_pass_manager.__module__, *map(repr, outputs)])
"""
BASIS = 'basis_gates=["rz", "sx", "x", "cx", "if_else"]'
DEVICE_OPTIONS = [
    f"{BASIS}, coupling_map=CouplingMap.from_line(5)",
    f"{BASIS}, coupling_map=[[0, 1], [1, 2], [2, 3], [3, 4]]",
]
CACHED_OPTIONS = [
    "",
    "qubits_initially_zero=False",
    *(f"basis_gates={[*basis, 'if_else']}" for basis in UNIVERSAL_BASES[::4]),
    *(f"basis_gates={basis}" for basis in CLIFFORD_T_BASES[:2]),
    f'{BASIS}, layout_method="sabre", routing_method="sabre"',
]


CASES = [(options, index % 4) for index, options in enumerate(CACHED_OPTIONS * 2)]


@pytest.mark.parametrize(("options", "level"), CASES + [(options, 0) for options in DEVICE_OPTIONS])
def test_patched_transpile_matches_unpatched(sdk_processes, options, level):
    source = TRANSPILE_SOURCE.format(options=options, level=level)
    exec(source, namespace := {})
    reply = sdk_processes["qiskit"].run(Request(source, "text", reset_namespace=True), 60)
    assert reply.error is None
    unpatched_module, *expected = namespace["text"].split("\n")
    patched_module, *actual = reply.value.split("\n")
    assert unpatched_module.startswith("qiskit.")
    assert patched_module.endswith(".runtime.patches")
    assert actual == expected
    if options in DEVICE_OPTIONS:
        assert len(set(expected[::3])) > 1  # The output depends on the seed, so a fixed seed fails the test.
