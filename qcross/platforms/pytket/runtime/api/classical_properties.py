"""The properties of classical operations, assertions, state preparation and predicates."""

from qcross.platforms.pytket.runtime.api import circuit_properties, circuits, state_checks
from qcross.platforms.pytket.runtime.api.circuits import format_pauli_matrix, get_qubit_count
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.references import Reference, Variables, declare_reference_property
from qcross.runtime.api.surface import CheckCall, Property


def _generate_logic(builder: ScriptBuilder) -> str:
    """Return a function of three operands that applies to integers and to pytket's registers alike."""

    def generate_term(depth: int) -> str:
        if depth == 0 or (depth < 3 and not builder.sample_boolean(0.6)):
            return builder.sample_from("xyz")
        return f"({generate_term(depth - 1)} {builder.sample_from('^&|')} {generate_term(depth - 1)})"

    return f"lambda x, y, z: {generate_term(3)}"


_VARIABLES: Variables = {
    **circuit_properties.VARIABLES,
    "classical": "Circuit()\nfirst, second, third = (classical.add_c_register(name, 3) for name in 'abc')\n"
    "classical.add_c_setbits(list(map(bool, bits)), classical.bits)",
    "bits": lambda builder: str(values.generate_bits(builder, 9)),
    "number": lambda builder: str(builder.sample_integer(0, 7)),
    "table": lambda builder: str([bool(bit) for bit in values.generate_bits(builder, 8)]),
    "images": lambda builder: str([builder.sample_integer(0, 7) for _ in range(8)]),
    "left": "bits[0] + 2 * bits[1] + 4 * bits[2]",
    "right": "bits[3] + 2 * bits[4] + 4 * bits[5]",
    "to_bits": "lambda value: [value >> index & 1 for index in range(3)]",
    "logic": _generate_logic,
    "names": "[getattr(command.op, 'op', command.op).type.name for command in dynamic.get_commands()]",
    "is_conditional": "[command.op.type == OpType.Conditional for command in dynamic.get_commands()]",
    "tk2_angles": lambda builder: values.format_list(
        builder.sample_from(("0.5", "0.25", "0.0", "-0.25", "0.1", "0.75", "-0.1")) for _ in range(3)
    ),
}


def _declare_classical(name: str, call: str, expected: str) -> Reference:
    """`expected` is the list of the values of the register c after `call`. Serialization must preserve them."""
    actual = f"classical.{call}\nCircuit.from_dict(classical.to_dict())"
    return Reference(name if name[0].isupper() else f"Circuit.{name}", actual, f"bits[:6] + {expected}")


def _declare_appender(call: str, expected: str) -> Reference:
    return _declare_classical(call.partition("(")[0], call, expected)


def _declare_round_trip(name: str, statement: str, expected_type: str) -> Reference:
    actual = f"{statement}\nrestored = Circuit.from_dict(classical.to_dict())\n"
    actual += f"restored == classical, restored.n_gates_of_type(OpType.{expected_type})"
    return Reference(name, actual, "True, 1")


_CLASSICAL_REFERENCES = (
    *(
        reference
        for name, operator in (("and", "&"), ("or", "|"), ("xor", "^"))
        for reference in (
            _declare_appender(
                f"add_c_{name}(first[0], second[1], third[0])", f"[bits[0] {operator} bits[4]] + bits[7:]"
            ),
            _declare_appender(
                f"add_c_{name}(third[0], second[1], third[0])", f"[bits[6] {operator} bits[4]] + bits[7:]"
            ),
            _declare_appender(
                f"add_c_{name}_to_registers(first, second, third)", f"to_bits(left {operator} right)"
            ),
            _declare_appender(
                f"add_c_{name}_to_registers(first, third, third)",
                f"[bits[index] {operator} bits[index + 6] for index in range(3)]",
            ),
        )
    ),
    _declare_appender("add_c_not(first[1], third[0])", "[1 - bits[1]] + bits[7:]"),
    _declare_appender("add_c_not_to_registers(first, third)", "to_bits(~left)"),
    _declare_appender("add_c_setbits(table[:3], third.to_list())", "table[:3]"),
    _declare_appender("add_c_setreg(number, third)", "to_bits(number)"),
    _declare_appender(
        "add_c_copybits([first[2], second[0]], [third[1], third[0]])", "[bits[3], bits[2], bits[8]]"
    ),
    _declare_appender("add_c_copyreg(second, third)", "bits[3:6]"),
    _declare_appender(
        "add_c_transform(images, third.to_list())", "to_bits(images[bits[6] + 2 * bits[7] + 4 * bits[8]])"
    ),
    _declare_appender("add_c_predicate(table, first.to_list(), third[0])", "[table[left]] + bits[7:]"),
    _declare_appender(
        "add_c_modifier(table, [first[0], first[1]], third[0])", "[table[left % 4 + 4 * bits[6]]] + bits[7:]"
    ),
    _declare_appender(
        "add_c_range_predicate(number, right, first.to_list(), third[0])",
        "[number <= left <= right] + bits[7:]",
    ),
    _declare_classical("SetBitsOp", "add_gate(SetBitsOp(table[:3]), third.to_list())", "table[:3]"),
    _declare_classical(
        "RangePredicateOp",
        "add_gate(RangePredicateOp(3, number, 7), [*first, third[0]])",
        "[number <= left] + bits[7:]",
    ),
    _declare_classical(
        "MultiBitOp", "add_gate(MultiBitOp(SetBitsOp(table[:1]), 3), third.to_list())", "table[:1] * 3"
    ),
    *(
        Reference(
            "DecomposeClassicalExp Circuit.add_clexpr_from_logicexp",
            f"classical.add_clexpr_from_logicexp(logic({operands}), {outputs})\n"
            "DecomposeClassicalExp().apply(classical)\nclassical",
            expected,
        )
        for operands, outputs, expected in (
            (
                "first, second, third",
                "third.to_list()",
                "bits[:6] + [logic(*bits[index::3]) for index in range(3)]",
            ),
            ("first[0], second[0], third[0]", "[third[0]]", "bits[:6] + [logic(*bits[::3])] + bits[7:]"),
        )
    ),
)
_ROUND_TRIP_REFERENCES = (
    *(
        _declare_round_trip(
            name,
            call.format("WiredClExpr(ClExpr(ClOp.RegAdd, [ClRegVar(0), number]), {}, {0: [0, 1, 2]}, [3])"),
            "ClExpr",
        )
        for name, call in (
            ("Circuit.add_clexpr", "classical.add_clexpr({}, [*first, third[0]])"),
            ("ClExprOp", "classical.add_gate(ClExprOp({}), [*first, third[0]])"),
        )
    ),
    *(
        _declare_round_trip(
            f"Circuit.{method}", f"classical.{method}(classical.add_c_register('r', {size}))", op_type
        )
        for method, size, op_type in (
            ("set_rng_seed", 64, "RNGSeed"),
            ("set_rng_bound", 32, "RNGBound"),
            ("set_rng_index", 32, "RNGIndex"),
            ("get_rng_num", 32, "RNGNum"),
            ("get_job_shot_num", 32, "JobShotNum"),
        )
    ),
    _declare_round_trip(
        "Conditional",
        "classical.add_gate(Conditional(SetBitsOp([True]), 3, number), [*first, third[0]])",
        "Conditional",
    ),
    _declare_round_trip(
        "Circuit.add_conditional_barrier",
        "classical.add_conditional_barrier([third[0]], first.to_list(), number, register_name)",
        "Conditional",
    ),
)


def _declare_predicate(call: str, expected: str, argument: str = "dynamic") -> Reference:
    actual = f"restored = Predicate.from_dict({call}.to_dict())\n{call}.verify({argument}), restored.verify({argument})"
    return Reference(call.partition("(")[0], actual, f"({expected},) * 2")


_PREDICATE_REFERENCES = (
    _declare_predicate("NoBarriersPredicate()", "'Barrier' not in names"),
    _declare_predicate("NoClassicalControlPredicate()", "not any(is_conditional)"),
    _declare_predicate("NoClassicalBitsPredicate()", "number == 0", "Circuit(width, number)"),
    _declare_predicate(
        "NoSymbolsPredicate()", "False", "Circuit(1).Rx(sympy.Symbol('a') * number + sympy.Symbol('b'), 0)"
    ),
    _declare_predicate("NoSymbolsPredicate()", "True"),
    _declare_predicate("MaxNQubitsPredicate(number)", "width <= number"),
    _declare_predicate("MaxNClRegPredicate(number)", "3 <= number", "classical"),
    _declare_predicate("MaxTwoQubitGatesPredicate()", "all(len(command.qubits) <= 2 for command in gates)"),
    _declare_predicate(
        "GateSetPredicate({OpType[name] for name in names[number % 2 :]})",
        "set(names) <= {*names[number % 2 :], 'Barrier', 'Phase'}",
    ),
    _declare_predicate(
        "NoWireSwapsPredicate()",
        "all(key == value for key, value in circuit.implicit_qubit_permutation().items())",
        "circuit",
    ),
    _declare_predicate(
        "DefaultRegisterPredicate()",
        "all(qubit.reg_name == 'q' and len(qubit.index) == 1 for qubit in renamed.qubits)",
        "renamed",
    ),
    _declare_predicate(
        "NormalisedTK2Predicate()",
        "0.5 >= tk2_angles[0] >= tk2_angles[1] >= abs(tk2_angles[2])",
        "Circuit(2).TK2(*tk2_angles, 0, 1)",
    ),
    _declare_predicate(
        "CliffordCircuitPredicate()", "number % 2 == 0", "Circuit(2).CX(0, 1).Rz(number / 4, 1).H(0)"
    ),
    _declare_predicate(
        "NoMidMeasurePredicate()", "number % 2 == 1", "Circuit(2, 1).Measure(0, 0).H(number % 2)"
    ),
    _declare_predicate(
        "CommutableMeasuresPredicate()", "number % 2 == 0", "Circuit(2, 1).Measure(number % 2, 0).CX(0, 1)"
    ),
    _declare_predicate(
        "NoFastFeedforwardPredicate()",
        "number % 2 == 1",
        "Circuit(2, 2).Measure(0, 0).X(1, condition=Bit(number % 2))",
    ),
    Reference(
        "UserDefinedPredicate",
        "UserDefinedPredicate(lambda source: source.n_qubits > 2).verify(dynamic)",
        "width > 2",
    ),
)


def generate_assertion_check(builder: ScriptBuilder) -> CheckCall:
    width = min(get_qubit_count(builder), 3)
    builder.assign("circuit", circuits.generate_chain(builder, width))
    if builder.entry.short_name == "ProjectorAssertionBox":
        vectors = (
            f"({values.generate_unitary(builder, 2**width)})[:, :{builder.sample_integer(1, 2**width - 1)}]"
        )
        builder.assign("vectors", vectors)
        builder.assign("projector", "vectors @ vectors.conj().T")
        builder.assign("box", "ProjectorAssertionBox(projector)")
    else:
        strings = [
            item
            for item in dict.fromkeys(circuits.generate_commuting_strings(builder, width))
            if item.strip("I")
        ]
        if not strings:
            raise DiscardError("a stabiliser must not be the identity")
        terms = [(builder.sample_from(("", "-")), string) for string in strings]
        factors = (
            f"((np.eye({2**width}) {sign or '+'} {format_pauli_matrix(string)}) / 2)"
            for sign, string in terms
        )
        builder.assign("projector", " @ ".join(factors))
        builder.assign("box", f"StabiliserAssertionBox({[sign + string for sign, string in terms]})")
    return CheckCall(state_checks.check_assertion, ["circuit", "box", "projector"])


def generate_preparation_check(builder: ScriptBuilder) -> CheckCall:
    width, has_reset = get_qubit_count(builder), builder.sample_boolean()
    builder.assign("state", values.generate_state(builder, 2**width))
    options = ", with_initial_reset=True" if has_reset else ""
    builder.assign("box", f"StatePreparationBox(state{options})")
    builder.assign("circuit", circuits.generate_chain(builder, width) if has_reset else f"Circuit({width})")
    return CheckCall(state_checks.check_state_preparation, ["circuit", "box", "state"])


def generate_postprocessing_check(builder: ScriptBuilder) -> CheckCall:
    builder.assign(
        "circuit", circuits.generate_dynamic_circuit(builder, (*circuits.ORDINARY_GATES, "CSWAP", "CY"))
    )
    if builder.entry.short_name == "prepare_circuit":
        call = f"pytket.utils.prepare_circuit(source, allow_classical={not builder.sample_boolean()})"
    else:
        builder.statements.append(f"circuit.add_c_xor(2, {builder.sample_integer(0, 1)}, 2)")
        call = "pytket.transform.separate_classical(source)"
    return CheckCall(
        state_checks.check_postprocessing,
        [repr(builder.entry.short_name), f"lambda source: {call}", "circuit"],
    )


PROPERTIES = (
    declare_reference_property(
        "classical operation",
        "The docstring of the operation defines the bits that it writes, and Circuit.from_dict restores it.",
        ("method", "operation"),
        _VARIABLES,
        _CLASSICAL_REFERENCES,
        state_checks.check_classical_values,
    ),
    declare_reference_property(
        "classical serialization",
        "Circuit.from_dict constructs the circuit that Circuit.to_dict represents.",
        ("method", "operation"),
        _VARIABLES,
        _ROUND_TRIP_REFERENCES,
    ),
    declare_reference_property(
        "predicate",
        "Predicate.verify returns whether the circuit satisfies the predicate, and Predicate.from_dict restores it.",
        ("predicate",),
        {**_VARIABLES, "renamed": "circuit.copy()\nrenamed.rename_units(renaming)"},
        _PREDICATE_REFERENCES,
    ),
    Property(
        "assertion",
        "An assertion projects onto its subspace, and succeeds if its debug bits have the values in their names.",
        ("operation", "method"),
        generate_assertion_check,
        lambda entry: entry.short_name.endswith(("AssertionBox", "add_assertion")),
    ),
    Property(
        "prepared state",
        "StatePreparationBox prepares its statevector from the zero state, or from any with with_initial_reset.",
        ("box",),
        generate_preparation_check,
        lambda entry: entry.short_name == "StatePreparationBox",
    ),
    Property(
        "post-processing circuit",
        "The main circuit and the classical post-processing circuit are equivalent to the original when composed.",
        ("function",),
        generate_postprocessing_check,
        lambda entry: entry.short_name in ("prepare_circuit", "separate_classical"),
    ),
)
