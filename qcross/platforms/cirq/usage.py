"""How commonly Cirq's API is used. The levels are model-labelled."""

from qcross.platforms.usage import EntryPoint, Rarity, Usage

USAGE = Usage(
    common_api="""
        Circuit Circuit.append Circuit.insert Circuit.__add__ Circuit.freeze Circuit.to_text_diagram
        Circuit.unitary unitary inverse decompose decompose_once controlled_by resolve_parameters json
        Simulator Simulator.* DensityMatrixSimulator DensityMatrixSimulator.* sample final_state_vector
        final_density_matrix to_qasm* circuit_from_qasm CZTargetGateset SqrtIswapTargetGateset
        optimize_for_target_gateset RouteCQC RouteCQC-on-device eject_z eject_phased_paulis
        merge_single_qubit_gates_to_phxz merge_k_qubit_unitaries drop_empty_moments drop_negligible_operations
        [XYZH]PowGate C[XZ]PowGate SwapPowGate ISwapPowGate R[xyz] r[xyz] MatrixGate MeasurementGate
        PauliString PauliSum [HIXYZST] CNOT CZ SWAP q measure LineQubit GridQubit NamedQubit
    """,
    rare_api="""
        contrib.* quirk CliffordTargetGateset *_optimized_circuit route_circuit_greedily *Gauge* *.replace_key*
        with_key_path* with_rescoped_keys Mutable* RouteCQC-directed *_symbolized *-shapes
        Circuit.insert_at_frontier *_greedy_frontier
    """,
    entry_points=(
        # The transformers of `CompilationTargetGateset.preprocess_transformers` and `postprocess_transformers`.
        EntryPoint(
            "CZTargetGateset",
            "expand_composite merge_k_qubit_unitaries* merge_single_qubit_moments_to_phxz "
            "drop_negligible_operations drop_empty_moments two_qubit_matrix_to_cz_operations",
        ),
        EntryPoint("SqrtIswapTargetGateset", "*_to_sqrt_iswap_operations"),
        EntryPoint("RouteCQC", "RouteCQC-*"),
        EntryPoint("Simulator.run", "Simulator.run-shapes"),
        EntryPoint("DensityMatrixSimulator.run", "DensityMatrixSimulator.run-shapes"),
        EntryPoint("final_density_matrix", "defer_measurements dephase_measurements"),
    ),
    feature_rarities={
        Rarity.COMMON: """
            gate:[xyzh]_pow gate:c[xz]_pow gate:iswap gate:iswap_pow gate:swap_pow gate:zz_pow gate:cirq_fsim
            gate:cirq_phased_xz gate:phased_x_pow gate:cirq_depolarize gate:cirq_bit_flip gate:cirq_amplitude_damp
            power fractional-power
        """,
        Rarity.UNCOMMON: """
            style:tagged style:sympy gate:cirq_qft gate:cirq_ms gate:cirq_phased_fsim
            gate:*_pow gate:cirq_*_damp gate:cirq_*_flip gate:cirq_*depolarize*
        """,
    },
    common_options="qubit_type strategy single k key exponent angle noise num_controls",
    uncommon_properties="channel Pauli?expansion stabilizer sweep?indexing",
    minor_properties="repr copy equality availability metadata trace?distance phasing argument?form",
)
