"""The wires and parameters of one script, and what its generators declare about the operator under test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod

from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall

Label = int | str
Arguments = dict[str, str | None]
ArgumentGenerator = Callable[[ScriptBuilder], Arguments]
LABEL_COUNT = 32


@dataclass
class Context:
    labels: list[Label]
    used_label_count: int = 0
    bounds: list[tuple[list[Label], int]] = field(default_factory=list)
    """The operator is defined only on inputs in which each register's value is below its bound."""
    definition: CheckCall | None = None
    """The check of the operator's documented action, without the operator, which is its first argument."""
    is_checking_definition: bool = False
    parameter_shapes: list[tuple[int, ...]] | None = None
    """If this is a list, trainable parameters are the variables x0, x1, ... and their shapes are appended."""

    @property
    def used_labels(self) -> list[Label]:
        return self.labels[: self.used_label_count]


def get_context(builder: ScriptBuilder) -> Context:
    def generate_context() -> Context:
        labels: list[Label] = list(range(LABEL_COUNT))
        style = builder.sample_from(("range", "shuffled", "reversed", "mixed"), (3, 2, 1, 1))
        if style in ("shuffled", "mixed"):
            labels[:5] = builder.sample_distinct(labels[:5], 5)
        if style == "mixed":
            labels[::2] = [f"w{label}" for label in labels[::2]]
        return Context(labels[::-1] if style == "reversed" else labels)

    return builder.get_shared("context", generate_context)


def allocate_wires(builder: ScriptBuilder, min_count: int, max_count: int = 0, bound: int = 0) -> list[Label]:
    """Return unused labels. If `bound` is positive, the input value of the register must be below it."""
    context = get_context(builder)
    start = context.used_label_count
    context.used_label_count += builder.sample_integer(min_count, max(min_count, max_count))
    wires = context.labels[start : context.used_label_count]
    if bound and wires:
        context.bounds.append((wires, bound))
    return wires


def declare_definition(
    builder: ScriptBuilder, function: Callable[..., str | None], *arguments: object
) -> None:
    get_context(builder).definition = CheckCall(function, [str(argument) for argument in arguments])


def format_wires(builder: ScriptBuilder, wires: Sequence[Label]) -> str:
    forms = (repr(list(wires)), repr(tuple(wires)), f"pennylane.wires.Wires({list(wires)})")
    return builder.sample_from(forms, (6, 1, 1))


def generate_bits(builder: ScriptBuilder, length: int, *, allows_booleans: bool = False) -> str:
    bits = values.generate_bits(builder, length)
    forms = [repr(bits), f"np.array({bits})", repr(tuple(bits))]
    return builder.sample_from([*forms, repr([bool(bit) for bit in bits])] if allows_booleans else forms)


def generate_array(builder: ScriptBuilder, shape: Sequence[int]) -> str:
    """Return an angle, or an array of angles."""
    if not shape:
        return values.generate_angle(builder)
    if prod(shape) > 8 or not builder.sample_boolean():
        return f"np.random.default_rng({builder.sample_integer(0, 99)}).uniform(-3, 3, {tuple(shape)})"
    angles = values.format_list(values.generate_angle(builder) for _ in range(prod(shape)))
    return f"np.array({angles}, dtype=float)" + (f".reshape{tuple(shape)}" if shape[1:] else "")


def generate_parameter(builder: ScriptBuilder, *shape: int) -> str:
    """Return a trainable parameter: a variable if the context collects them, and otherwise a value."""
    shapes = get_context(builder).parameter_shapes
    if shapes is None:
        return generate_array(builder, shape)
    shapes.append(shape)
    return f"x{len(shapes) - 1}"


def generate_hermitian(builder: ScriptBuilder, dimension: int) -> str:
    eigenvalues = [builder.sample_from((1.0, -1.0, 0.5, 0.0, 2.0)) for _ in range(dimension)]
    unitary = values.generate_unitary(builder, dimension)
    return f"(lambda u: u @ np.diag({eigenvalues}) @ u.conj().T)({unitary})"
