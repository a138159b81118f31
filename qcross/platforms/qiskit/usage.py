"""How commonly Qiskit's API is used. The levels are model-labelled."""

from qcross.platforms.usage import EntryPoint, Rarity, Usage

_PASSES = "[A-Z]*"
"""Passes, decomposers and library gates. Tracing `transpile` determines whether it fails in the same pass."""
_TRANSPILE_OPTIONS = {"basis": ["rz", "sx", "x", "cx"], "qubits_initially_zero": False}
"""A minimal program prepares no input state, so its failure is often invisible on the all-zero state."""

USAGE = Usage(
    common_api="""
        QuantumCircuit transpile transpile-* generate_preset_pass_manager unroll qasm2.dumps qasm2.loads qasm3.dumps
        qasm3.loads qpy assign_parameters measure_all remove_final_measurements copy deepcopy decompose compose
        compose-dynamic inverse control to_gate to_instruction AerSimulator aer-statevector* aer-automatic*
        aer-density_matrix* Statevector Statevector.* Operator DensityMatrix SparsePauliOp SparsePauliOp.*
        StatevectorSampler StatevectorEstimator SamplerV2 EstimatorV2 [HXYZST]Gate R[XYZ]Gate C[XZ]Gate
        UnitaryGate QFTGate PauliEvolutionGate real_amplitudes efficient_su2 zz_feature_map grover_operator
        QuantumRegister ClassicalRegister Parameter from_qasm_str
    """,
    rare_api="""
        *_experimental *-in-chunks *-branching aer-superop* HoareOptimizer* TemplateOptimization
        *DAGDependency* *dagdependency* CNOTDihedral* Piecewise* XXDecomposer* StarPreRouting *.__hash__
    """,
    entry_points=(
        *(
            EntryPoint("transpile-to-basis", _PASSES, {"level": level, **_TRANSPILE_OPTIONS})
            for level in (2, 1, 3)
        ),
        EntryPoint("transpile-to-graph", "Sabre* ApplyLayout", {"level": 2, **_TRANSPILE_OPTIONS}),
        EntryPoint("aer-statevector-save_statevector", "aer-statevector-* aer-unitary-* aer-superop-*"),
        # Aer fuses gates by default from 14 qubits on. The threshold 1 gives a small circuit that behavior.
        EntryPoint(
            "aer-statevector-save_statevector-with-options",
            "aer-unitary-*-with-options",
            {"fusion_threshold": 1},
        ),
        EntryPoint("aer-statevector", "aer-statevector-* aer-automatic-*"),
        EntryPoint("aer-density_matrix-save_density_matrix", "aer-density_matrix-*"),
    ),
    feature_rarities={
        Rarity.COMMON: "gate:ecr gate:initialize gate:fourier",
        Rarity.UNCOMMON: "style:ctrl_state style:labelled style:numpy style:instruction style:composed",
    },
    common_options="""
        level fusion_threshold qubits_initially_zero target optimization_level seed_transpiler backend basis_gates
    """,
    uncommon_properties="*plugin equivalence?library",
    minor_properties="copy equality argument?form argument?mutation setter seed pass?reuse annotations",
)
