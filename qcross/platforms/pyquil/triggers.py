"""Predicates that known_bugs.toml names. Each takes the program and the options of the build call and the step."""

from qcross.platforms import Options
from qcross.platforms.pyquil.lowering import lower_program
from qcross.program import Angle, Formula, Operation, Program, walk


def has_nested_operator(program: Program, outer_operator: str, inner_operator: str) -> bool:
    """Return whether an angle in `program` has `inner_operator` as the right operand of `outer_operator`."""

    def is_match(angle: Angle) -> bool:
        match angle:
            case Formula(operator, (_, Formula(right_operator))):
                if (operator, right_operator) == (outer_operator, inner_operator):
                    return True
        return isinstance(angle, Formula) and any(map(is_match, angle.operands))

    nodes = walk(program.operations) if "formula" in program.features else ()
    return any(is_match(angle) for node in nodes if isinstance(node, Operation) for angle in node.params)


def has_product_as_divisor(program: Program, _options: Options) -> bool:
    return has_nested_operator(program, "/", "*")


def has_power_in_exponent(program: Program, _options: Options) -> bool:
    return has_nested_operator(program, "**", "**")


def has_upper_case_symbol(program: Program, _options: Options) -> bool:
    return any(symbol.name != symbol.name.lower() for symbol in program.symbols)


def has_defgate(program: Program, options: Options) -> bool:
    return "gate:unitary" in lower_program(program, defgate=options["defgate"]).features


def has_identity_term(program: Program, _options: Options) -> bool:
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return any(node.name == "pauli_rotation" and set(node.data) == {"I"} for node in operations)
