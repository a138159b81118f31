"""Source text for values that every SDK takes. A choice of zero gives the most ordinary value."""

from collections.abc import Iterable

from qcross.runtime.api.choices import Choices

_SPECIAL_ANGLES = ("0.0", "np.pi", "np.pi / 2", "-np.pi / 2", "np.pi / 4", "-np.pi", "2 * np.pi", "4 * np.pi")
_EXPONENTS = ("2", "0.5", "-1", "3", "0", "1", "-0.5", "0.25", "-2", "1.5", "2.0", "0.3", "4")
_UNUSUAL_NAMES = (
    "a b",
    "x",
    "pi",
    "measure",
    "q0",
    "θ",
    "a-b",
    "1st",
    "a'b",
    'a"b',
    "a.b",
    "a[0]",
    "_",
    "A" * 70,
)


def format_list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def generate_real(choices: Choices) -> str:
    """Return a number between -3 and 3 that is not special."""
    return str(round((0.37 + 3 + 0.61 * choices.sample_integer(0, 99)) % 6 - 3, 2))


def generate_angle(choices: Choices) -> str:
    """Return an angle in radians: generic, special, offset from a special one by a power of ten, or an integer."""
    form = choices.sample_from(("generic", "special", "offset", "integer"), (5, 3, 1.5, 0.5))
    if form == "generic":
        return generate_real(choices)
    if form == "integer":
        return choices.sample_from(("1", "0", "-2", "7"))
    angle = choices.sample_from(_SPECIAL_ANGLES)
    if form == "special":
        return angle
    return f"({angle} {choices.sample_from('+-')} 1e-{choices.sample_integer(2, 14)})"


def generate_exponent(choices: Choices) -> str:
    return choices.sample_from(_EXPONENTS)


def generate_probability(choices: Choices) -> str:
    return choices.sample_from(("0.1", "0.25", "0.5", "0.0", "1.0", "0.9", "1e-6"))


def generate_name(choices: Choices) -> str:
    return repr(choices.sample_from(_UNUSUAL_NAMES) if choices.sample_boolean(0.3) else "name")


def generate_bits(choices: Choices, length: int) -> list[int]:
    return [choices.sample_integer(0, 1) for _ in range(length)]


def generate_pauli_string(choices: Choices, length: int) -> str:
    """Return the letters alone, without quotes."""
    return "".join(choices.sample_from("ZXYI") for _ in range(length))


def generate_unitary(choices: Choices, dimension: int) -> str:
    """Return a unitary array. Most forms have exact zeros or repeated eigenvalues, unlike a Haar-random matrix."""
    forms = ["haar", "permutation", "diagonal", "monomial", "orthogonal", "identity", "block", "product"]
    form = choices.sample_from(forms[: 6 + (dimension > 2) + (dimension > 2 and dimension % 2 == 0)])
    if dimension == 1 or form == "diagonal":
        return f"np.diag({_generate_phases(choices, dimension)})"
    if form in ("haar", "orthogonal"):
        group = "unitary_group" if form == "haar" else "ortho_group"
        return f"scipy.stats.{group}.rvs({dimension}, random_state={choices.sample_integer(0, 99)})"
    if form == "identity":
        return choices.sample_from(("", "-", "1j * ")) + f"np.eye({dimension})"
    if form == "block":
        size = choices.sample_integer(1, dimension - 1)
        blocks = generate_unitary(choices, size), generate_unitary(choices, dimension - size)
        return f"scipy.linalg.block_diag({', '.join(blocks)})"
    if form == "product":
        return f"np.kron({generate_unitary(choices, 2)}, {generate_unitary(choices, dimension // 2)})"
    permutation = f"np.eye({dimension})[{choices.sample_distinct(range(dimension), dimension)}]"
    return (
        permutation if form == "permutation" else f"({permutation} * {_generate_phases(choices, dimension)})"
    )


def generate_state(choices: Choices, dimension: int) -> str:
    """Return a normalized array: dense, sparse, real or a basis state."""
    return f"({generate_unitary(choices, dimension)})[:, {choices.sample_integer(0, dimension - 1)}]"


def _generate_phases(choices: Choices, length: int) -> str:
    if choices.sample_boolean():
        return f"np.exp(1j * np.array({format_list(generate_angle(choices) for _ in range(length))}))"
    return f"np.array({format_list(choices.sample_from(('1', '-1', '1j', '-1j')) for _ in range(length))})"
