from collections.abc import Sequence
from typing import Literal

import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.choices import Choices
from qcross.runtime.api.imports import add_imports
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import Surface, make_choice_rule


def generate_calls(function, *rules):
    """Return whether each generated call of `function` is guessed, by its source."""
    entry, calls = Entry(f"sdk.{function.__name__}", "gate", function), {}
    for seed in range(80):
        builder = ScriptBuilder(Surface([entry], [], rules), entry, str(seed), {})
        source = builder.generate_call()
        calls[source] = bool(builder.unconfirmed_reason)
    return calls


def test_literals_and_booleans_take_all_their_values():
    def rotate(axis: Literal["x", "z"], *, inverse=False): ...

    options = ("", ", inverse=True", ", inverse=False")
    assert generate_calls(rotate) == {
        f"sdk.rotate({axis!r}{option})": False for axis in "xz" for option in options
    }


def test_docstring_gives_types_and_string_values():
    def synthesize(method):
        """Args:
            method (str): Either 'fast' or
                "exact".
        """  # fmt: skip

    assert generate_calls(synthesize) == {"sdk.synthesize('fast')": False, "sdk.synthesize('exact')": False}


def test_value_of_unknown_range_is_guessed_unless_a_rule_declares_it():
    def permute(indices: Sequence[int]): ...

    assert set(generate_calls(permute).values()) == {True}
    assert generate_calls(permute, make_choice_rule("[1, 0]", name="indices")) == {
        "sdk.permute([1, 0])": False
    }


def test_path_gets_no_value():
    def export(file_name: str): ...

    with pytest.raises(DiscardError):
        generate_calls(export)


def test_self_contained_docstring_examples_are_used():
    def embed(features: bool):
        """Embed features.

        >>> features = np.array([1,
        ...     2])
        >>> module.embed(features)
        >>> module.embed(np.random.rand(2))
        >>> module.embed(np.load("weights"))
        >>> module.embed(download())
        """

    assert set(generate_calls(embed)) == {
        "sdk.embed(True)",
        "sdk.embed(False)",
        "sdk.embed(np.array([1, 2]))",
    }


def test_imports_follow_from_paths_outside_strings():
    setup, call = add_imports(
        "a = email.message.Message('email.utils.x')", "f(email.utils.quote)", ["email"], {}
    )
    assert setup.split("\n")[1:] == [
        "from email.message import Message",
        "import email.utils",
        "a = Message('email.utils.x')",
    ]
    assert call == "f(email.utils.quote)"


@given(st.text(), st.integers(1, 8))
def test_generated_matrices_are_unitary(seed, dimension):
    matrix = eval(values.generate_unitary(Choices(seed, {}), dimension), {"np": np, "scipy": scipy})
    np.testing.assert_allclose(matrix @ matrix.conj().T, np.eye(dimension), atol=1e-12)
