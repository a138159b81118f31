"""Direct calls, docstring examples and lost features, on a copy of Cirq with several edits."""

from typing import NamedTuple

import pytest

from benchmarks.mutants.edits import Edit
from benchmarks.mutants.sdk_copy import create_edited_interpreter, find_site_packages
from qcross.campaign.pull_request.api_comparison import RegressionApiExecutor
from qcross.campaign.pull_request.direct_calls import DirectCallRunner
from qcross.campaign.pull_request.lost_features import create_feature_failure
from qcross.campaign.pull_request.script_regressions import ScriptConfirmer
from qcross.campaign.pull_request.sites import SiteIndex
from qcross.campaign.pull_request.syntax_diff import diff_sources
from qcross.cases.case import EMPTY_INPUT
from qcross.execution.sdk_process import SdkProcessPool
from qcross.records.changes import SourceChanges
from qcross.records.findings import Origin
from qcross.runtime.api.direct_calls import compute_digest
from qcross.runtime.api.doc_examples import assert_documented_output
from qcross.triage.confirmation import ScriptRunner

FILE = "cirq/ops/swap_gates.py"
ORIGIN = Origin(0, 0, (), EMPTY_INPUT)
SOURCE = '''
class Register:
    def __init__(self):
        self.items = [1, 2]

    def __repr__(self):
        return f"Register({self.items})"

    def get_last(self):
        return self._get_item()

    def _get_item(self):
        return self.items[1]

    def list_items(self):
        return [*self.items, 3]

    def sort_items(self):
        self.items.sort()

    def get_label(self):
        return "old"

    def count_items(self):
        return len(self.items)

    def get_first(self, position: int):
        return self.items[0]

    def get_total(self):
        """Return the sum.

        >>> Register().get_total()
        3
        """
        return sum(self.items)

def compute_power(gate, exponent):
    return SwapPowGate(exponent=exponent)

SwapPowGate.__pow__ = compute_power
'''
REPLACEMENTS = {
    "self.items[1]": "self.items[2]",
    "[*self.items, 3]": "self.items.append(3) or self.items",
    "self.items.sort()": "self.items.append(0)",
    '"old"': '"new"',
    "len(self.items)": "sum(1 for _ in self.items)",
    "self.items[0]": "self.items[0] + 0 * self.items[position]",
    "sum(self.items)": "max(self.items)",
    "return SwapPowGate(exponent=exponent)": "return NotImplemented",
}


class Sides(NamedTuple):
    head: SdkProcessPool
    base: SdkProcessPool
    functions: dict
    confirmer: ScriptConfirmer


@pytest.fixture(scope="module", name="sides")
def provide_sides():
    lines, head_source = (find_site_packages("cirq") / FILE).read_text().split("\n"), SOURCE
    for old_text, new_text in REPLACEMENTS.items():
        head_source = head_source.replace(old_text, new_text)
    edits = [Edit(FILE, "", len(lines), "insertion", "", source) for source in (SOURCE, head_source)]
    sources = [edit.apply_to("\n".join(lines)).encode() for edit in edits]
    functions = diff_sources(FILE, *sources).functions
    with (
        create_edited_interpreter(edits[0]) as base_path,
        create_edited_interpreter(edits[1]) as head_path,
        SdkProcessPool({"cirq": base_path}) as base,
        SdkProcessPool({"cirq": head_path}) as head,
        ScriptRunner() as runner,
    ):
        head.watch_lines("cirq", dict(SiteIndex(SourceChanges(functions=tuple(functions))).watched_lines))
        confirmer = ScriptConfirmer(runner, {"cirq": base_path})
        yield Sides(head, base, {function.name: function for function in functions}, confirmer)


def run_until_reported(sides, name):
    processes = (pool.get_api_process("cirq") for pool in (sides.head, sides.base))
    changes = SourceChanges(functions=(sides.functions[f"Register.{name}"],))
    runner = DirectCallRunner(*processes, changes, sides.confirmer)
    results = (runner.run_case(str(number), ORIGIN) for number in range(12))
    return next((result for result in results if result.finding or result.different_name), None)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("_get_item", "Register.get_last raises IndexError for a call that the base accepts"),
        ("list_items", "Register.list_items modifies an input that the base leaves unchanged"),
        ("get_total", "The example of Register.get_total has another output than documented"),
    ],
)
def test_regression_is_reported_at_the_changed_function(sides, name, title):
    finding = run_until_reported(sides, name).finding
    assert (finding.title, finding.is_regression, finding.unconfirmed_reason) == (title, True, "")
    assert finding.locations[0].function == f"Register.{name}"


def test_exception_for_only_some_guessed_arguments_is_a_suspect(sides):
    assert "guessed" in run_until_reported(sides, "get_first").finding.unconfirmed_reason


@pytest.mark.parametrize("name", ["get_label", "sort_items"])
def test_different_result_is_listed_but_is_no_finding(sides, name):
    result = run_until_reported(sides, name)
    assert (result.finding, result.different_name) == (None, f"cirq.ops.swap_gates.Register.{name}")


def test_refactoring_reports_nothing(sides):
    assert run_until_reported(sides, "count_items") is None


def test_feature_that_only_the_base_has_is_a_regression(sides):
    executor = RegressionApiExecutor(sides.head, sides.base, "cirq")
    executor.execute_script(executor.generate_script("cirq.SWAP", "power", None, {}))
    failure = create_feature_failure(executor.platform, *executor.last_lost_feature)
    assert sides.confirmer.confirm_failure(failure, executor.process.interpreter, {}, ORIGIN).is_regression
    executor.execute_script(executor.generate_script("cirq.H", "power", None, {}))
    assert executor.last_lost_feature is None


def test_digest_ignores_addresses_rounding_and_order():
    assert compute_digest([object(), 0.3, -0.0, 2]) == compute_digest([object(), 2, 0.1 + 0.2, 0.0])
    assert compute_digest([0.3]) != compute_digest([-0.3])


def test_documented_output_allows_rounding_only():
    assert_documented_output("array([1.0, -0.])", "array([1.,  1e-17])")
    with pytest.raises(AssertionError):
        assert_documented_output("array([1.0, 0.1])", "array([1., 0.])")
