"""The instructions of a user-built Target, which may differ between qubits and between edges."""

from random import Random

from bloqs import GATES
from qcross.platforms import Options
from qcross.platforms.qiskit.steps.arguments import ARGUMENT_SEEDS, make_edges
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices
from qcross.program import Program

type _Qargs = tuple[int, ...] | None
"""None stands for all qubits."""

OPTIONS: Choices = {
    "pick": ARGUMENT_SEEDS,
    "directed": DEFAULT_FALSE,
    "mixed_edges": DEFAULT_FALSE,
    "extra_gates": DEFAULT_FALSE,
    "global_gates": (False, False, True),
    "error_rates": DEFAULT_FALSE,
}
_ENTANGLERS = ("cx", "cz", "ecr", "rzz", "iswap")
_EXTRA_GATES = ("h", "u", "rx", "t", "id", "swap", "cx", "cz", "rzz", "rzx")
_CONTROL_FLOW_CLASSES = {
    "if": ("if_else", "IfElseOp"),
    "for": ("for_loop", "ForLoopOp"),
    "while": ("while_loop", "WhileLoopOp"),
    "switch": ("switch_case", "SwitchCaseOp"),
    "break": ("break_loop", "BreakLoopOp"),
    "continue": ("continue_loop", "ContinueLoopOp"),
    "style:box": ("box", "BoxOp"),
}


def list_control_flow(program: Program, _options: Options) -> dict[str, str]:
    """Return the class name of each control-flow instruction that `program` uses."""
    return dict(names for feature, names in _CONTROL_FLOW_CLASSES.items() if feature in program.features)


def sample_gate_errors(program: Program, options: Options) -> dict[str, dict[_Qargs, float | None]]:
    """Return the error rate, if any, of each instruction on each tuple of qubits that supports it.

    Every qubit has the one-qubit gates of the basis and every edge an entangler, so the target is universal.
    """
    rng, edges = Random(options["pick"]), make_edges(program, options)
    qubits = sorted({(qubit,) for edge in edges for qubit in edge})
    basis_entanglers = [name for name in options["basis"] if GATES[name].num_qubits == 2]
    one_qubit_names = [name for name in options["basis"] if name not in basis_entanglers]
    qargs_by_name: dict[str, list[_Qargs]] = {
        name: [None] if options["global_gates"] and name in one_qubit_names else [*qubits]
        for name in (*one_qubit_names, "measure", "reset", "delay")
    }
    for edge in edges:
        directions = [rng.choice((edge, edge[::-1]))] if options["directed"] else [edge, edge[::-1]]
        names = [rng.choice(_ENTANGLERS)] if options["mixed_edges"] else basis_entanglers
        for name in names:
            qargs_by_name.setdefault(name, []).extend(directions)
    for name in rng.sample(_EXTRA_GATES, 2) if options["extra_gates"] else ():
        qargs_by_name.setdefault(name, [rng.choice(qubits if GATES[name].num_qubits == 1 else edges)])
    return {
        name: {
            qargs: round(rng.uniform(1e-4, 0.05), 4) if qargs and options["error_rates"] else None
            for qargs in all_qargs
        }
        for name, all_qargs in qargs_by_name.items()
    }
