"""How commonly PennyLane's API is used. The levels are model-labelled."""

from qcross.platforms.usage import EntryPoint, Rarity, Usage

USAGE = Usage(
    common_api="""
        make_qscript execute default.qubit* lightning.qubit* default.mixed* compile decompose decomposition
        matrix simplify* adjoint ctrl to_openqasm* from_qasm3 cancel_inverses merge_rotations commute_controlled
        expval var probs sample counts state density_matrix param_shift metric_tensor
        Hadamard Pauli[XYZ] R[XYZ] Rot PhaseShift CNOT CZ CR[XYZ] SWAP Toffoli QubitUnitary Hermitian Hamiltonian
        StatePrep BasisState AngleEmbedding AmplitudeEmbedding StronglyEntanglingLayers BasicEntanglerLayers QFT
        [HIXYZST] SX Wires QuantumScript DefaultQubit DefaultQubit.* DefaultMixed DefaultMixed.*
    """,
    rare_api="""
        labs.* devices.preprocess.* reference.qubit* *Qutrit* default.qutrit* pytrees match_* rowcol* rules
        bind_new_parameters *-to-eigvals* *QRAM
    """,
    entry_points=(
        # `default_pipeline` in pennylane/transforms/compile.py, which runs after a decomposition.
        EntryPoint("compile", "commute_controlled cancel_inverses merge_rotations remove_barrier"),
        EntryPoint("decompose", "decomposition"),
        EntryPoint("decompose-by-graph", "rules"),
    ),
    feature_rarities={
        Rarity.COMMON: """
            gate:qml_rot gate:unitary gate:qml_single_excitation gate:qml_double_excitation
            style:trainable style:mcm
        """,
        Rarity.UNCOMMON: """
            mid-measure gate:qml_qft gate:qml_crot gate:qml_grover gate:qml_*_damp gate:qml_*_flip
            gate:qml_depolarize gate:rv style:exp style:evolve style:pauli-rot style:embedding style:function
        """,
    },
    common_options="labels gate_set wires op shots trainable_params diff_method z coeff",
    uncommon_properties="""
        eigenvalues terms generator sparse-matrix pauli-rep principal-root heisenberg-adjoint *-processing
        broadcast-* wire-mapping mapped-wires decomposition-rule graph-decomposition
    """,
    minor_properties="""
        duplicate-* measurement-duplicate equality hash attributes rule-resources queuing tape-copy rebinding
        input-unchanged seed wire-labels
    """,
    # `import_qasm3` checks that the imported gates act on declared wires.
    validation_error_pattern="contain wires not found on the device",
)
