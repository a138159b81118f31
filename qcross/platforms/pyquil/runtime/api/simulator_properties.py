"""The properties of the in-process simulators, of Wavefunction and of the noise helpers."""

from qcross.platforms.pyquil.runtime.api import pauli_properties, rules
from qcross.runtime.api import values
from qcross.runtime.api.references import Reference, Variables, declare_reference_property

_VARIABLES: Variables = {
    **pauli_properties.VARIABLES,
    "seed": lambda builder: str(builder.sample_integer(0, 99)),
    "to_density": "lambda vector: np.outer(vector, vector.conj())",
    "bits": lambda builder: str(values.generate_bits(builder, rules.get_width(builder))),
    "flips": "Program([X(index) for index in range(width) if bits[index]])",
    "project": "lambda value: embed(np.diag([1 - value, value]), [qubit]) @ state",
    "mixed_state": "(1 - probability) * to_density(state) + probability * np.eye(2**width) / 2**width",
    "initial_state": rules.sample_source("to_density(state)", "np.diag(abs(state) ** 2)"),
    "native_program": "Program(native_gate.dagger() if is_inverted else native_gate)",
    "tensor": "state.reshape([2] * width).T",
    "wavefunction": "Wavefunction(state)",
    "noise_type": rules.sample_source("'bit_flip'", "'phase_flip'", "'bitphase_flip'"),
    "error_matrix": "embed(paulis[{'bit_flip': 'X', 'phase_flip': 'Z', 'bitphase_flip': 'Y'}[noise_type]], [qubit])",
    "density": "np.array([[0.3, 0.2 - 0.1j], [0.2 + 0.1j, 0.7]])",
    "apply_channel": "lambda operators, source=density: sum(item @ source @ item.conj().T for item in operators)",
    "times": rules.sample_source("3.0, 2.0, 0.5", "np.inf, 2.0, 0.5", "1.0, 2.0, 0.1", "1.0, 0.1, 0.0"),
    "shots": "np.random.default_rng(seed).integers(2, size=(7, width))",
    "probabilities": "(abs(state) ** 2).reshape([2] * width)",
    "confusions": "[np.array([[0.9, 0.1 * index], [0.1, 1 - 0.1 * index]]) for index in range(width)]",
    "confusion": "functools.reduce(np.kron, confusions)",
    "native_gate": rules.sample_source(
        "RX(np.pi / 2, 0)", "RX(-np.pi, 0)", "RX(-np.pi / 2, 0)", "RX(np.pi, 0)", "I(0)"
    ),
    "is_inverted": rules.sample_source("False", "True"),
    "kraus_model": "KrausModel('G', (angle,), tuple(targets), [matrix], 1.0)",
    "noise_model": "NoiseModel([kraus_model], dict(enumerate(confusions)))",
    "operands": rules.sample_source("1.5, 0.25", "-2.0, 4.0", "0.0, 1.0"),
}
_SIMULATORS = {
    "ReferenceWavefunctionSimulator": "to_density(simulator.wf)",
    "NumpyWavefunctionSimulator": "to_density(simulator.wf.T.ravel())",
    "ReferenceDensitySimulator": "simulator.density",
}


def _declare_simulator(name: str, density: str) -> list[Reference]:
    start = f"simulator = {name}(width, np.random.RandomState(seed))\nsimulator.do_program"
    rows = [
        (f"do_gate {name}.do_program", density, "to_density(state)"),
        (
            "do_gate_matrix",
            f"simulator.do_gate_matrix(matrix, targets)\n{density}",
            "to_density(embed(matrix, targets) @ state)",
        ),
        ("reset", f"simulator.reset().do_program(program)\n{density}", "to_density(state)"),
        (
            "do_measurement",
            "branch = project(simulator.do_measurement(qubit))\n"
            f"{density} - to_density(branch / np.linalg.norm(branch))",
            "np.zeros((2**width, 2**width))",
        ),
    ]
    if "Density" not in name:  # Its method raises NotImplementedError.
        rows.append(
            (
                "expectation",
                "simulator.expectation(total)",
                "complex(np.vdot(state, to_matrix(total) @ state))",
            )
        )
    return [
        *(
            Reference(f"{name}.{method}", f"{start}(program)\n{actual}", expected)
            for method, actual, expected in rows
        ),
        Reference(
            f"{name}.sample_bitstrings",
            f"{start}(flips)\nsimulator.sample_bitstrings(3)",
            "np.array([bits] * 3)",
        ),
        # Two independent runs of 64 uniform bits are equal with probability 2**-64.
        Reference(
            "PyQVM.execute PyQVM.read_memory",
            "source = Program(H(0)).measure_all().wrap_in_numshots_loop(64)\n"
            f"runs = [PyQVM(1, {name}, item).execute(source).read_memory(region_name='ro') "
            "for item in (seed, seed, seed + 1)]\n"
            "np.array_equal(runs[0], runs[1]), np.array_equal(runs[0], runs[2])",
            "True, False",
        ),
        Reference(
            "PyQVM.execute_once PyQVM.transition",
            f"simulator = PyQVM(width, {name}).execute_once(program).execute_once(other).wf_simulator\n{density}",
            "to_density(program_unitary(other, width) @ state)",
        ),
    ]


def _declare_classical(memory_type: str, initial_values: str, instruction: str, expected: str) -> Reference:
    actual = (
        f"source = Program(Declare('m', '{memory_type}', 2))\n"
        "left, right = MemoryReference('m', 0), MemoryReference('m', 1)\n"
        f"source.inst(list(map(MOVE, (left, right), {initial_values})), {instruction})\n"
        "PyQVM(1).execute(source).read_memory(region_name='m')[0, 0]"
    )
    return Reference("PyQVM.transition", actual, f"float({expected})")


_SIMULATOR_REFERENCES = (
    *(reference for name, density in _SIMULATORS.items() for reference in _declare_simulator(name, density)),
    *(
        _declare_classical("REAL", "operands", f"{name}(left, right)", f"operands[0] {operator} operands[1]")
        for name, operator in (("ADD", "+"), ("SUB", "-"), ("MUL", "*"), ("DIV", "/"))
    ),
    *(
        _declare_classical(
            "BIT", "(bits[0], bits[-1])", f"{name}(left, right)", f"bits[0] {operator} bits[-1]"
        )
        for name, operator in (("AND", "&"), ("IOR", "|"), ("XOR", "^"))
    ),
    _declare_classical("BIT", "(bits[0], 0)", "NOT(left)", "1 - bits[0]"),
    _declare_classical("REAL", "operands", "NEG(left)", "-operands[0]"),
    _declare_classical("INTEGER", "(seed, 3)", "EXCHANGE(left, right)", "3"),
    Reference(
        "PyQVM.get_result PyQVM.run",
        "machine = PyQVM(width)\nsource = Program(flips, [I(index) for index in range(width)]).measure_all()\n"
        "machine.run(source.wrap_in_numshots_loop(2)).get_register_map()['ro']",
        "np.array([bits] * 2)",
    ),
    Reference(
        "PyQVM.find_label",
        "PyQVM(width).execute(program + Program('LABEL @end')).find_label(Label('end'))",
        "len(gates)",
    ),
    Reference(
        "ReferenceDensitySimulator.set_initial_state",
        "simulator = ReferenceDensitySimulator(width).set_initial_state(mixed_state)\n"
        "simulator.reset().do_program(other).reset().density",
        "mixed_state.copy()",
    ),
    Reference(
        "ReferenceDensitySimulator.do_post_gate_noise",
        "simulator = ReferenceDensitySimulator(width).set_initial_state(initial_state).reset()\n"
        "simulator.do_post_gate_noise(noise_type, probability, [qubit]).density",
        "(1 - probability) * initial_state + probability * error_matrix @ initial_state @ error_matrix",
    ),
    Reference("zero_state_matrix", "zero_state_matrix(width)", "to_density(np.eye(2**width)[0])"),
    *(
        Reference(
            name,
            f"{name}(matrix.reshape([2] * 2 * len(targets)), tensor, targets).T.ravel()",
            "embed(matrix, targets) @ state",
        )
        for name in ("targeted_einsum", "targeted_tensordot")
    ),
    Reference(
        "get_measure_probabilities",
        "get_measure_probabilities(tensor, qubit)[1]",
        "np.linalg.norm(project(1)) ** 2",
    ),
    Reference("all_bitstrings", "all_bitstrings(width)", "np.array(list(np.ndindex(*[2] * width)))"),
    Reference(
        "lifted_gate_matrix permutation_arbitrary two_swap_helper",
        "lifted_gate_matrix(matrix, targets, width)",
        "embed(matrix, targets)",
    ),
    Reference(
        "qubit_adjacent_lifted_gate",
        "qubit_adjacent_lifted_gate(0, matrix, width)",
        "embed(matrix, range(len(targets))[::-1])",
    ),
    Reference(
        "program_unitary lifted_gate",
        "program_unitary(program, width)[:, 0]",
        "NumpyWavefunctionSimulator(width).do_program(program).wf.T.ravel()",
    ),
    Reference(
        "lifted_state_operator",
        "factors = [(pyquil.experiment.minusZ if bit else pyquil.experiment.plusZ)(index) "
        "for index, bit in enumerate(bits)]\n"
        "lifted_state_operator(functools.reduce(lambda left, right: left * right, factors), list(range(width)))",
        "to_density(program_unitary(flips, width)[:, 0])",
    ),
    Reference(
        "scale_out_phase",
        "scale_out_phase(matrix, np.exp(1j * angle) * matrix)",
        "np.exp(1j * angle) * matrix",
    ),
    Reference(
        "unitary_equal",
        "[unitary_equal(matrix, item) for item in (1j * matrix, matrix[::-1])]",
        "[True, False]",
    ),
    Reference("Wavefunction.zeros", "Wavefunction.zeros(width).amplitudes", "np.eye(2**width)[0]"),
    Reference(
        "Wavefunction.from_bit_packed_string",
        "Wavefunction.from_bit_packed_string(state.astype('>c16').tobytes()).amplitudes",
        "state",
    ),
    Reference("Wavefunction.probabilities", "wavefunction.probabilities()", "abs(state) ** 2"),
    *(
        Reference(
            f"Wavefunction.{call.partition('(')[0]} get_bitstring_from_index",
            f"[wavefunction.{call}.get(np.binary_repr(index, width), 0) for index in range(2**width)]",
            "abs(state) ** 2",
        )
        for call in ("get_outcome_probs()", "pretty_print_probabilities(9)")
    ),
    Reference(
        "Wavefunction.pretty_print",
        "terms = dict(item[:-1].split('|')[::-1] for item in wavefunction.pretty_print(9).split(' + '))\n"
        "[complex(terms.get(np.binary_repr(index, width), 0)) for index in range(2**width)]",
        "state",
    ),
    Reference(
        "Wavefunction.sample_bitstrings",
        "Wavefunction(program_unitary(flips, width)[:, 0]).sample_bitstrings(2)",
        "np.array([bits[::-1]] * 2)",
    ),
)
_NOISE_REFERENCES = (
    Reference(
        "damping_kraus_map",
        "apply_channel(damping_kraus_map(probability))[1]",
        "density[1] * (1 - probability) ** np.array([0.5, 1])",
    ),
    Reference(
        "dephasing_kraus_map",
        "apply_channel(dephasing_kraus_map(probability))[1]",
        "density[1] * [1 - 2 * probability, 1]",
    ),
    Reference(
        "damping_after_dephasing combine_kraus_maps",
        "apply_channel(damping_after_dephasing(*times))[1]",
        "density[1] * np.exp([-times[2] / times[1], -times[2] / times[0]])",
    ),
    Reference(
        "pauli_kraus_map",
        "pauli_kraus_map(np.arange(16) / 120)",
        "np.array([np.kron(paulis[left], paulis[right]) for left in 'IXYZ' for right in 'IXYZ']) "
        "* np.sqrt(np.arange(16) / 120)[:, None, None]",
    ),
    Reference(
        "tensor_kraus_maps",
        "apply_channel(tensor_kraus_maps(damping_kraus_map(probability), [np.eye(2)]), np.kron(density, density))",
        "np.kron(apply_channel(damping_kraus_map(probability)), density)",
    ),
    Reference(
        "append_kraus_to_gate",
        "apply_channel(append_kraus_to_gate(damping_kraus_map(probability), paulis['Y']))",
        "apply_channel(damping_kraus_map(probability), paulis['Y'] @ density @ paulis['Y'])",
    ),
    Reference(
        "get_noisy_gate",
        "get_noisy_gate(native_gate.name, native_gate.params)[0]",
        "lifted_gate(native_gate, 1)",
    ),
    # Its docstring allows only "I, RZ, CZ, and RX(+-pi/2) instructions", so the gate has no modifier.
    Reference(
        "add_decoherence_noise",
        "noisy = add_decoherence_noise(Program(native_gate))\n"
        "np.array(noisy.defined_gates[0].matrix, dtype=complex)",
        "lifted_gate(native_gate, 1)",
        up_to_phase=True,
    ),
    # This function takes any program.
    Reference(
        "apply_noise_model",
        "isa = pyquil.quantum_processor.NxQuantumProcessor(networkx.path_graph(2)).to_compiler_isa()\n"
        "noisy = apply_noise_model(native_program, decoherence_noise_with_asymmetric_ro(isa))\n"
        "matrices = {definition.name: definition.matrix for definition in noisy.defined_gates}\n"
        "matrix = np.array(matrices[noisy[-1].name], dtype=complex)\n"
        "matrix.conj().T if noisy[-1].modifiers else matrix",
        "program_unitary(native_program, 1)",
        up_to_phase=True,
    ),
    Reference(
        "decoherence_noise_with_asymmetric_ro",
        "isa = pyquil.quantum_processor.NxQuantumProcessor(networkx.path_graph(2)).to_compiler_isa()\n"
        "decoherence_noise_with_asymmetric_ro(isa, probability, 0.75).assignment_probs[0]",
        "np.array([[probability, 0.25], [1 - probability, 0.75]])",
    ),
    Reference(
        "estimate_bitstring_probs",
        "estimate_bitstring_probs(shots)[tuple(bits)]",
        "np.mean((shots == bits).all(axis=1))",
    ),
    Reference(
        "corrupt_bitstring_probs",
        "corrupt_bitstring_probs(probabilities, confusions).ravel()",
        "confusion @ probabilities.ravel()",
    ),
    Reference(
        "correct_bitstring_probs",
        "correct_bitstring_probs(probabilities, confusions).ravel()",
        "np.linalg.solve(confusion, probabilities.ravel())",
    ),
    Reference(
        "bitstring_probs_to_z_moments",
        "bitstring_probs_to_z_moments(probabilities).ravel()",
        "scipy.linalg.hadamard(2**width) @ probabilities.ravel()",
    ),
    Reference(
        "KrausModel.from_dict KrausModel.to_dict KrausModel.unpack_kraus_matrix",
        "KrausModel.from_dict(kraus_model.to_dict()).kraus_ops[0]",
        "matrix",
    ),
    Reference(
        "NoiseModel.from_dict NoiseModel.to_dict NoiseModel.gates_by_name",
        "restored = NoiseModel.from_dict(noise_model.to_dict())\n"
        "restored == noise_model, restored.gates_by_name('G') == [kraus_model]",
        "True, True",
    ),
)

PROPERTIES = (
    declare_reference_property(
        "simulator method",
        "The docstring defines the result in terms of the state, and the Quil specification each instruction.",
        ("method", "function"),
        _VARIABLES,
        _SIMULATOR_REFERENCES,
    ),
    declare_reference_property(
        "noise helper",
        "The docstring defines the channel or the probabilities. An assignment matrix is [[p00, p01], [p10, p11]].",
        ("method", "function"),
        _VARIABLES,
        _NOISE_REFERENCES,
    ),
)
