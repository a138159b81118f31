"""Tests of joining, splitting and relating findings, on synthetic results directories."""

from dataclasses import replace
from itertools import permutations

import pytest
from report.samples import ISSUE_URL, create_results, make_crash_finding, make_finding
from support import run_qcross, run_qcross_json

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.case import EMPTY_INPUT
from qcross.program import Operation, Program, Symbol
from qcross.records.findings import SourceLocation, Variant
from qcross.store import Mark, ResultsStore, ReviewStatus
from qcross.store.baseline import read_baseline
from qcross.store.causes import has_same_cause
from qcross.store.merging import merge_results
from qcross.store.summary import summarize_campaign


def make_input(step_name, *nodes):
    """Return a Cirq input. A string in `nodes` is a one-qubit gate."""
    operations = [Operation(node, [0]) if isinstance(node, str) else node for node in nodes]
    return TestInput(
        Program(1, operations), (make_default_call(plugins.load_platforms()["cirq"], step_name),)
    )


def make_locations(*functions, line=20):
    return tuple(SourceLocation("qiskit/optimize.py", function, line) for function in functions)


def make_variant(finding, suffix, **fields):
    return replace(finding, variant=Variant(finding.id + suffix, finding.id, **fields))


def list_groups(directory):
    with ResultsStore.open(directory) as store:
        return sorted(entry.ids for entry in store.list_entries())


WRONG_RESULT = make_finding(
    "aaaaaaa",
    component="eject_z",
    test_input=make_input("eject_z", "h"),
    locations=make_locations("can_commute", "run"),
)
CRASH = make_crash_finding(
    "bbbbbbb", test_input=make_input("eject_z", "h", "x"), locations=make_locations("can_commute", line=23)
)
UNRELATED = make_finding(
    "ccccccc", test_input=make_input("json", "y"), locations=make_locations("can_commute")
)
FIRST_SITE, SECOND_SITE = (
    make_variant(make_crash_finding("ddddddd"), suffix, crash_site=f"qiskit/route.py:{suffix}")
    for suffix in ("100", "200")
)


@pytest.mark.parametrize(
    ("changes", "is_joined"),
    [
        ({}, True),
        ({"test_input": make_input("eject_z", "x")}, False),
        ({"test_input": make_input("json", "h")}, False),
        ({"locations": make_locations("can_commute", line=200)}, False),
        ({"locations": make_locations("other", "can_commute")}, False),
        ({"locations": ()}, False),
    ],
)
def test_crash_joins_wrong_result_with_same_pass_line_and_trigger(changes, is_joined):
    other = replace(CRASH, **changes)
    assert has_same_cause(WRONG_RESULT, other) == has_same_cause(other, WRONG_RESULT) == is_joined


SHARED_HELPER = {"component": "eject_z", "locations": make_locations("move_left", "can_commute")}
NESTED_PASS = (
    *make_locations("can_commute"),
    SourceLocation("qiskit/optimize.py", "eject_z", 9, is_faulty_pass=True),
)


@pytest.mark.parametrize(
    ("changes", "is_joined"),
    [
        ({}, False),
        ({"test_input": make_input("json", "h", "y")}, True),
        (
            {"test_input": make_input("json", "h"), "locations": make_locations("can_commute", line=200)},
            False,
        ),
        ({"test_input": make_input("eject_z", "y"), **SHARED_HELPER}, True),
        ({"test_input": make_input("eject_z", Operation("reset", [0])), **SHARED_HELPER}, False),
        ({"test_input": make_input("json", "y"), **SHARED_HELPER}, False),
        ({"locations": NESTED_PASS}, True),
        ({"locations": (*make_locations("other"), *NESTED_PASS[1:])}, False),
    ],
)
def test_wrong_results_join_by_trigger_or_by_pass(changes, is_joined):
    other = replace(UNRELATED, **changes)
    assert has_same_cause(WRONG_RESULT, other) == has_same_cause(other, WRONG_RESULT) == is_joined


@pytest.mark.parametrize(("component", "is_joined"), [("Gate.controlled", True), ("Other.controlled", False)])
def test_api_finding_joins_program_if_its_check_names_the_class(component, is_joined):
    locations = make_locations("Gate.decompose")
    api_finding = make_finding(component=component, locations=locations)
    assert has_same_cause(api_finding, replace(UNRELATED, locations=locations)) == is_joined


@pytest.mark.parametrize(
    ("caller", "message", "is_joined"),
    [
        ("route", "ValueError: 3 wires", True),
        ("load", "ValueError: 2 wires", False),
        ("route", "ValueError: key", False),
    ],
)
def test_crashes_in_validator_join_with_same_caller_and_message(caller, message, is_joined):
    first = make_crash_finding(
        "aaaaaaa", message="ValueError: 2 wires", locations=make_locations("validate", "route")
    )
    second = make_crash_finding("bbbbbbb", message=message, locations=make_locations("validate", caller))
    assert has_same_cause(first, second) == is_joined


ROOT_TRACEBACK = """Traceback (most recent call last):
  File "qiskit/mixture.py", line 14, in has_mixture
    result = getter()
             ~~~~~~^^
  File "qiskit/operation.py", line 19, in _has_mixture_
    return getter()
TypeError: 'NoneType' object is not callable"""
HANDLER_TRACEBACK = """

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "qiskit/simulator.py", line 23, in run
    raise TypeError("unsupported operation")
TypeError: unsupported operation"""


@pytest.mark.parametrize(
    ("old_text", "new_text", "is_joined"),
    [
        ("", "", True),
        ("line 19", "line 20", False),
        ("line 14", "line 15", False),
        ("NoneType", "int", False),
    ],
)
def test_crash_joins_translation_of_its_exception(tmp_path, old_text, new_text, is_joined):
    root = make_crash_finding("aaaaaaa", traceback=ROOT_TRACEBACK.replace(old_text, new_text))
    translated = make_crash_finding("bbbbbbb", traceback=ROOT_TRACEBACK + HANDLER_TRACEBACK)
    assert len(list_groups(create_results(tmp_path, [root, translated]))) == (1 if is_joined else 2)


def test_translation_of_deliberate_exception_joins_nothing():
    traceback = ROOT_TRACEBACK.replace("return getter()", "raise TypeError(message)")
    root = make_crash_finding("aaaaaaa", traceback=traceback)
    assert not has_same_cause(root, make_crash_finding("bbbbbbb", traceback=traceback + HANDLER_TRACEBACK))


@pytest.mark.parametrize(
    ("changes", "is_joined"),
    [
        ({}, True),
        ({"script": "OtherGate(1)"}, False),
        ({"component": "Gate.inverse"}, False),
        ({"locations": make_locations("simulate", "apply", "append", "Gate.define")}, False),
    ],
)
def test_wrong_result_joins_api_finding_of_method_that_it_calls(changes, is_joined):
    api_finding = make_finding(
        component="Gate.define or Operator(Gate)",
        test_input=EMPTY_INPUT,
        locations=make_locations("Gate.define"),
    )
    fields = {"script": "Gate(1)", "locations": make_locations("simulate", "apply", "Gate.define")}
    other = replace(UNRELATED, **fields | changes)
    assert has_same_cause(api_finding, other) == has_same_cause(other, api_finding) == is_joined


def test_dynamic_programs_with_different_structure_are_separate_pass_faults():
    reset = Operation("reset", [0])
    first = replace(WRONG_RESULT, test_input=make_input("eject_z", reset, "h"))
    for operation, is_joined in (("y", True), (Operation("rx", [0], [Symbol("a")]), False)):
        second = replace(UNRELATED, test_input=make_input("eject_z", reset, operation), **SHARED_HELPER)
        assert has_same_cause(first, second) == is_joined


def test_wrong_results_join_if_first_location_is_faulty_decomposition_in_both():
    locations = (replace(UNRELATED.locations[0], is_faulty_decomposition=True),)
    first = replace(WRONG_RESULT, locations=locations)
    assert has_same_cause(first, replace(UNRELATED, locations=locations))
    assert not has_same_cause(first, UNRELATED)


def test_native_entry_point_joins_nothing():
    locations = make_locations("optimize", line=0)
    assert not has_same_cause(*(replace(WRONG_RESULT, id=key * 7, locations=locations) for key in "ab"))


def test_groups_are_independent_of_report_order(tmp_path):
    for index, findings in enumerate(permutations([WRONG_RESULT, CRASH, FIRST_SITE, SECOND_SITE])):
        groups = list_groups(create_results(tmp_path / str(index), [*findings, UNRELATED]))
        assert groups == [["aaaaaaa", "bbbbbbb"], ["ccccccc"], ["ddddddd100"], ["ddddddd200"]]


def test_merge_joins_and_splits_across_campaigns(tmp_path):
    first = create_results(tmp_path / "first", [WRONG_RESULT, SECOND_SITE], hit_finding_ids=["aaaaaaa"] * 3)
    second = create_results(tmp_path / "second", [CRASH, FIRST_SITE], hit_finding_ids=["bbbbbbb"] * 2)
    assert list_groups(first) == [["aaaaaaa"], ["ddddddd"]]
    merge_results([first, second], tmp_path / "both", print)
    merge_results([tmp_path / "both"], tmp_path / "again", print)
    with ResultsStore.open(tmp_path / "again") as store:
        entries = store.list_entries()
        assert [entry.ids for entry in entries] == [["aaaaaaa", "bbbbbbb"], ["ddddddd100"], ["ddddddd200"]]
        assert entries[0].hit_count == 5
        assert all(entry.reproducer_path.exists() for entry in store.list_shapes())
        assert store.get_entry("ddd").related_ids == ("ddddddd100", "ddddddd200")
        assert store.get_entry("ddddddd1").related_ids == ("ddddddd200",)
        assert [key for _, key, _ in store.list_discoveries()] == ["aaaaaaa", "bbbbbbb", "ddddddd"]


@pytest.mark.parametrize(
    ("first", "second", "is_split"),
    [
        (FIRST_SITE, replace(SECOND_SITE, versions={"qiskit": "2.7.0"}), False),
        *(
            (
                make_variant(CRASH, "100", crash_site="route.py:23"),
                make_variant(replace(CRASH, message=message), "200", crash_site="route.py:25"),
                is_split,
            )
            for message, is_split in [(CRASH.message, False), ("KeyError: 'if_else'", True)]
        ),
        *(
            (
                make_variant(CRASH, "100", crash_site="route.py:1", features=("for",)),
                make_variant(
                    replace(CRASH, message=message), "200", crash_site="route.py:1", features=features
                ),
                is_split,
            )
            for message, features, is_split in [
                ("KeyError: 'if_else'", ("if",), True),
                ("KeyError: 'if_else'", ("for", "if"), False),
                (CRASH.message, ("if",), False),
            ]
        ),
        *(
            (
                make_variant(WRONG_RESULT, "100"),
                make_variant(replace(WRONG_RESULT, locations=locations), "200"),
                is_split,
            )
            for locations, is_split in [
                (make_locations("escape"), True),
                (make_locations("run"), False),
                ((), False),
            ]
        ),
    ],
)
def test_variants_keep_parent_id_unless_evidence_differs(tmp_path, first, second, is_split):
    expected = [[first.variant.id], [second.variant.id]] if is_split else [[first.id, second.variant.id]]
    assert list_groups(create_results(tmp_path, [first, second])) == expected


@pytest.mark.parametrize(
    ("findings", "marked_id", "status", "expected_counts"),
    [
        ([WRONG_RESULT, CRASH], "aaaaaaa", ReviewStatus.CONFIRMED, (1, 0)),
        ([WRONG_RESULT, CRASH], "bbbbbbb", ReviewStatus.BY_DESIGN, (1, 0)),
        ([WRONG_RESULT, CRASH], "bbbbbbb", ReviewStatus.FIXED, (2, 2)),
        ([FIRST_SITE, SECOND_SITE], "ddddddd", ReviewStatus.CONFIRMED, (2, 0)),
        ([FIRST_SITE, SECOND_SITE], "ddddddd100", ReviewStatus.CONFIRMED, (2, 1)),
        ([FIRST_SITE], "ddddddd100", ReviewStatus.CONFIRMED, (1, 0)),
        ([SECOND_SITE], "ddddddd100", ReviewStatus.CONFIRMED, (1, 1)),
    ],
)
def test_baseline_applies_through_any_id(tmp_path, findings, marked_id, status, expected_counts):
    with ResultsStore.open(create_results(tmp_path, findings)) as store:
        store.set_marks({marked_id: Mark(status)}, from_baseline=True)
        summary = summarize_campaign(store)
    assert (summary["findings"], summary["new_findings"]) == expected_counts


def test_commands_accept_any_shape(tmp_path):
    options = "--out", create_results(tmp_path / "results", [WRONG_RESULT, CRASH])
    (row,) = run_qcross_json("findings", *options)
    assert (row["id"], [shape["id"] for shape in row["shapes"]]) == ("aaaaaaa", ["bbbbbbb"])
    assert "bbbbbbb" in run_qcross("findings", *options).stdout
    output = run_qcross("show", "bbb", *options).stdout
    assert output.startswith("bbbbbbb") and "aaaaaaa" in output.partition("Same cause")[2]

    run_qcross("mark", "bbb", "reported", ISSUE_URL, *options)
    run_qcross("baseline", tmp_path / "baseline.json", *options)
    references = {key: mark.reference for key, mark in read_baseline(tmp_path / "baseline.json").items()}
    assert references == {"aaaaaaa": ISSUE_URL, "bbbbbbb": ISSUE_URL}

    run_qcross("mark", "bbb", "new", "--only", *options)
    assert [row["status"] for row in run_qcross_json("findings", *options)] == ["reported", "new"]


def test_baseline_lists_shape_found_after_mark(tmp_path):
    directory = create_results(
        tmp_path / "results", [WRONG_RESULT, CRASH], {"bbbbbbb": Mark(ReviewStatus.CONFIRMED)}
    )
    run_qcross("baseline", tmp_path / "baseline.json", "--out", directory)
    assert read_baseline(tmp_path / "baseline.json").keys() == {"aaaaaaa", "bbbbbbb"}


def test_errors_on_one_sdk_type_are_related(tmp_path):
    type_names = {
        "a": "AnnotatedOperation",
        "b": "AnnotatedOperation",
        "c": "Clifford",
        "d": "NoneType",
        "e": "NoneType",
    }
    findings = [
        make_crash_finding(key * 7, message=f"AttributeError: '{name}' object has no attribute '{key}'")
        for key, name in type_names.items()
    ]
    with ResultsStore.open(create_results(tmp_path, findings)) as store:
        assert [entry.related_ids for entry in store.list_entries()] == [
            ("bbbbbbb",),
            ("aaaaaaa",),
            (),
            (),
            (),
        ]
