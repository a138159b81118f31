"""Properties of parameter expressions and of the transpiler's value classes."""

from qcross.platforms.qiskit.runtime.api.identities import Identities, declare_identities

_EXPRESSIONS = (
    "{a} * 2 - {b} / 3 + {a}",
    "({a} - {b}) * ({a} + {b}) - 1",
    "-({a} * {b}) / ({a} ** 2 + 1)",
    "2 - {a} - ({b} - {a}) * -1",
    "(-{a}) ** 2 * {b} ** 3",
    "1 / ({a} * {a} + 2) / (3 / ({b} ** 2 + 1))",
    "2 ** {a} * {b} - {b} * 0.5",
    "abs({a} - {b}) + np.sin({a} * 2) * np.exp(-{b})",
)
_CLASS_IDENTITIES: Identities = {
    **{
        f"{name}.{method}": [
            (call.format(expression.format(a="symbols[2]", b="symbols[10]")), expression.format(a="x", b="y"))
            for expression in _EXPRESSIONS
        ]
        for name, method, call in (
            ("ParameterExpression", "bind", "({}).bind({{symbols[2]: x, symbols[10]: y}}, True).numeric()"),
            (
                "Parameter",
                "subs",
                "({}).subs({{symbols[2]: symbols[0] + 1}}, True).bind({{symbols[0]: x - 1, symbols[10]: y}}, "
                "True).numeric()",
            ),
            (
                "ParameterVector",
                "__reduce__",
                "pickle.loads(pickle.dumps({})).bind({{symbols[2]: x, symbols[10]: y}}, True).numeric()",
            ),
        )
    },
    "ParameterExpression.gradient": [
        (
            f"(({expression.format(a='symbols[0]', b='y')}).gradient(symbols[0]) + 0 * "
            f"symbols[0]).bind({{symbols[0]: x}}, True).numeric()",
            f"(({expression.format(a='(x + 1e-5)', b='y')}) - ({expression.format(a='(x - 1e-5)', b='y')})) / 2e-5",
        )
        for expression in _EXPRESSIONS[:-1]
    ],
    "CouplingMap.distance": [
        ("CouplingMap.from_line(width + 1, flag).distance(width, qubits[0])", "width - qubits[0]")
    ],
    "Layout.to_permutation": [
        ("Layout(dict(zip(circuit.qubits, order))).to_permutation(circuit.qubits)", "np.argsort(order)")
    ],
    "InstructionDurations.get": [
        ("InstructionDurations([('x', qubits, 16 * count, 'ns')], dt=5e-10).get('x', qubits)", "32 * count")
    ],
    "LayoutTransformation": [
        (
            "LayoutTransformation(CouplingMap.from_line(width + 1), "
            "Layout.generate_trivial_layout(QuantumRegister(width + 1, 'q')), "
            "Layout.from_intlist([width, *order], QuantumRegister(width + 1, 'q')), "
            "seed)(QuantumCircuit(width + 1))",
            "PermutationGate(np.argsort([width, *order]))",
        )
    ],
    "pauli_twirl_2q_gates": [
        ("qiskit.circuit.pauli_twirl_2q_gates(simple_circuit, seed=seed)", "simple_matrix")
    ],
}
PROPERTIES = (
    declare_identities(
        "value",
        "The API reference defines this value.",
        ("class", "function", "pass"),
        _CLASS_IDENTITIES,
        0.5,
    ),
)
