"""Tests of catalog loading, and of its use in triage, planning, campaigns and the conformance suite."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import TypeAdapter
from support import run_qcross, run_qcross_json

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.catalog_avoidance import get_avoided_bug_ids
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import load_preset
from qcross.errors import BadInput
from qcross.execution.executor import execute_input
from qcross.platforms import Transform
from qcross.platforms.known_bugs import compute_id, load_catalog
from qcross.program import Operation, Program
from qcross.records.findings import Origin
from qcross.store import ResultsStore
from qcross.triage.catalog import CatalogMatcher, load_examples
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.localization import locate_fault
from qcross.triage.triager import Triager
from qcross.triage.variant_runner import VariantRunner

BUG_ID = compute_id("cirq", "planted bug")
X_TRIGGER = 'triggers = [{ features = ["gate:x"] }]'
PREDICATES = "def has_h(program, options):\n    return 'gate:h' in program.features\n"
FINDINGS_DIRECTORY = Path(__file__).parents[2] / "results" / "findings"


def drop_x_gates(program, _options):
    return replace(program, operations=tuple(node for node in program.operations if node.name != "x"))


def make_input(platform, *gate_names):
    calls = (make_default_call(platform, platform.build.name), make_default_call(platform, "planted"))
    return TestInput(Program(1, tuple(Operation(name, (0,)) for name in gate_names)), calls)


@pytest.fixture(name="catalog_installer")
def provide_catalog_installer(tmp_path, monkeypatch):
    """Return a function that installs a Cirq step that is incorrect on X, and a catalog with one entry."""

    def install_catalog(bug_toml, versions="<1000", steps='["planted"]', example_gate=None):
        package = tmp_path / tmp_path.name
        package.mkdir()
        (package / "__init__.py").touch()
        (package / "triggers.py").write_text(PREDICATES)
        (package / "known_bugs.toml").write_text(
            f'[versions]\ncirq = "{versions}"\n[[bug]]\nkey = "planted bug"\nsteps = {steps}\n{bug_toml}'
        )
        monkeypatch.syspath_prepend(tmp_path)
        platform = plugins.load_platforms()["cirq"]
        step = Transform("planted", template="pass", get_expected_program=drop_x_gates)
        platform = replace(platform, steps=(*platform.steps, step), catalog_package=package.name)
        monkeypatch.setitem(plugins.load_platforms(), "cirq", platform)
        if example_gate:
            examples = {BUG_ID: make_input(platform, example_gate)}
            (package / "known_bug_examples.json").write_bytes(
                TypeAdapter(dict[str, TestInput]).dump_json(examples)
            )
        return platform

    yield install_catalog
    for module_name in (tmp_path.name, f"{tmp_path.name}.triggers"):
        sys.modules.pop(module_name, None)


def find_bug_id(sdk_processes, test_input):
    execution = execute_input(test_input, sdk_processes)
    runner = VariantRunner(sdk_processes, execution.failure.kind)
    return CatalogMatcher(sdk_processes).find_bug_id(execution, locate_fault(execution, runner), runner)


@pytest.mark.parametrize(
    ("entry", "expected_message"),
    [
        ("", "with a key requires triggers"),
        ("triggers = [{}]", "matches any failure"),
        ('triggers = [{ message = "." }]', "matches any failure"),
        ('triggers = [{ modes = ["hang"] }]', "matches any failure"),
        ('triggers = [{ message = "(" }]', "message: .*regular expression"),
        ('triggers = [{ message = "Illegal", avoid = 0.9 }]', "avoid = 0.9 requires features"),
        ('triggers = [{ features = ["if"], avoid = 1 }]', "avoid: .*less than 1"),
        ('triggers = [{ features = ["gate:xx"] }]', "features has 'gate:xx'"),
        ('triggers = [{ options = ["deep"] }]', "options has 'deep'"),
        ('triggers = [{ predicate = "has_t" }]', "predicate = 'has_t' is not defined"),
        ('triggers = [{ features = ["if"], steps = ["plant"] }]', "steps has 'plant'"),
        (f'{X_TRIGGER}\nversions = ">=1.8"', "no upper bound"),
        (f'{X_TRIGGER}\nfixed_in = "1.8"', 'contains fixed_in = "1.8"'),
        (f'{X_TRIGGER}\nstatus = "reported"', "and url require each other"),
        (f'{X_TRIGGER}\nproject = "aer"', "project = 'aer'"),
        (f'{X_TRIGGER}\nid = "1234567"', "exactly one of key and id"),
        (f'{X_TRIGGER}\nnotes = ""', "notes: Extra inputs"),
        (
            f'{X_TRIGGER}\n[[bug]]\nkey = "planted bug"\nsteps = ["*"]\n{X_TRIGGER}',
            "an earlier entry has the id",
        ),
    ],
)
def test_load_catalog_rejects_invalid_entry(catalog_installer, entry, expected_message):
    with pytest.raises(BadInput, match=f"known_bugs.toml: bug 'planted bug': .*{expected_message}"):
        load_catalog(catalog_installer(entry))


@pytest.mark.parametrize(
    ("trigger", "steps", "expected_id"),
    [
        ('features = ["gate:x gate:y"]', '["plant*"]', BUG_ID),
        ('features = ["gate:x"]', '["*", "!planted"]', None),
        ('features = ["gate:x", "gate:y"]', '["planted"]', None),
        ('features = ["gate:x"], modes = ["error", "hang"]', '["planted"]', None),
        # These two match the program, which still fails without H.
        ('features = ["gate:h"]', '["planted"]', None),
        ('predicate = "has_h"', '["planted"]', None),
    ],
)
def test_find_bug_id_requires_matching_and_necessary_trigger(
    catalog_installer, sdk_processes, trigger, steps, expected_id
):
    platform = catalog_installer(f"triggers = [{{ {trigger} }}]", steps=steps)
    assert find_bug_id(sdk_processes, make_input(platform, "h", "x")) == expected_id


@pytest.mark.parametrize(("example_gate", "expected_id"), [("x", BUG_ID), ("y", None), (None, None)])
def test_find_bug_id_runs_example_on_unlisted_version(
    catalog_installer, sdk_processes, example_gate, expected_id
):
    platform = catalog_installer(
        'triggers = [{ features = ["gate:x gate:y"] }]', versions="==0.1", example_gate=example_gate
    )
    assert find_bug_id(sdk_processes, make_input(platform, "x")) == expected_id


@pytest.mark.parametrize("use_catalog", [True, False])
def test_triager_uses_bug_id_only_with_catalog(catalog_installer, sdk_processes, use_catalog):
    test_input = make_input(catalog_installer(X_TRIGGER), "h", "x")
    with ScriptRunner() as script_runner:
        triager = Triager(sdk_processes, script_runner, use_catalog=use_catalog)
        result = triager.triage_failure(
            execute_input(test_input, sdk_processes), Origin(0, 0, (), test_input)
        )
    assert (result.id == BUG_ID) == use_catalog


def test_planner_avoids_trigger_in_most_cases_of_listed_versions(catalog_installer):
    bug_toml = 'triggers = [{ features = ["measure"], avoid = 0.8 }]'
    platform = catalog_installer(bug_toml, versions="==1.8.0", steps='["align_left"]')
    planner = Planner(
        load_preset("default").model_copy(update={"platforms": ["cirq"], "max_relations": 1}), seed=0
    )

    def count_matches(version):
        bug_ids = get_avoided_bug_ids([platform], {"cirq-core": version})
        policy = Policy({"cirq/align_left": 1.0}, avoided_bug_ids=bug_ids)
        return sum(
            "measure" in planner.generate_case(case_number, policy).source.features
            for case_number in range(150)
        )

    assert 0 < count_matches("1.8.0") < count_matches("1.9.0") / 3


@pytest.mark.parametrize(
    ("versions", "expected_summary"), [("<1000", "XPASS(strict)"), ("==0.1", "1 passed")]
)
def test_expected_failure_is_strict_and_expires(catalog_installer, tmp_path, versions, expected_summary):
    bug_toml = f'{X_TRIGGER}\nexpected_failures = ["x"]'
    package_name = catalog_installer(bug_toml, versions, steps='["*"]').catalog_package
    (tmp_path / "test_example.py").write_text(f"""
from dataclasses import replace
import pytest
from qcross.cases import plugins
from qcross.contract.catalog import CatalogTests

platforms = plugins.load_platforms()
platforms["cirq"] = replace(platforms["cirq"], catalog_package="{package_name}")

class TestExample(CatalogTests):
    name = "cirq"

    @pytest.mark.parametrize("gate", ["x"])
    def test_passing(self, gate):
        pass
""")
    command = [sys.executable, "-m", "pytest", "test_example.py::TestExample::test_passing"]
    assert (
        expected_summary
        in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    )


def test_no_catalog_is_kept_on_resume_and_omits_shipped_marks(tmp_path):
    arguments = "campaign", "--config", "smoke", "--platforms", "pytket", "--workers", 1, "--cases", 1
    run_qcross_json(*arguments, "--out", tmp_path / "default")
    run_qcross_json(*arguments, "--out", tmp_path / "no-catalog", "--no-catalog")
    run_qcross_json("campaign", "--resume", "--workers", 1, "--cases", 2, "--out", tmp_path / "no-catalog")
    for name, use_catalog in (("default", True), ("no-catalog", False)):
        with ResultsStore.open(tmp_path / name) as store:
            assert store.get_campaign().settings.use_catalog == use_catalog
            assert bool(store.get_marks()) == use_catalog
    result = run_qcross("campaign", "--resume", "--no-catalog", "--out", tmp_path / "default")
    assert result.returncode == 2
    assert "ran without --no-catalog" in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    "platform_name", sorted(path.name for path in FINDINGS_DIRECTORY.iterdir() if path.is_dir())
)
def test_confirmed_entries_keep_published_ids(platform_name):
    platform = plugins.load_platforms()[platform_name]
    reviewed_ids = json.loads((FINDINGS_DIRECTORY / platform_name / "review.json").read_text("utf-8")).keys()
    bugs = load_catalog(platform).bugs
    assert {bug.id for bug in bugs if bug.status == "confirmed"} <= reviewed_ids
    assert load_examples(platform).keys() <= {bug.id for bug in bugs}
