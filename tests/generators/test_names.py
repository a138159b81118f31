from dataclasses import replace
from random import Random

import pytest
from random_programs import generate_programs

from qcross import reference
from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.identifiers import SdkIdentifiers
from qcross.cases.pipelines import get_platform_constraints
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import load_preset
from qcross.execution.executor import execute_input
from qcross.execution.installation import harvest_identifiers
from qcross.formats import READERS
from qcross.formats.writing import QASM2
from qcross.generators.swarm.names import SPECIAL_NAMES
from qcross.platforms.reference_writer import make_reference_writer
from qcross.program import Block, Measure, Operation, Program, Register, Symbol, codec
from qcross.program.features import NAME_FEATURES
from qcross.reduction.reducer import reduce_value
from qcross.reduction.shrink_programs import PROGRAM_PASSES, get_complexity
from qcross.runtime import identifiers

X_PROGRAM = Program(1, [Operation("x", [0])])


def make_named_program(name):
    """Return a program whose symbol, block and classical register are named after `name`."""
    block = Block((Operation("ry", [0], [Symbol(name, 0.7)]),), (0,), gate_name=name)
    register = Register(f"{name}c", 1)
    return Program(1, [block, Measure((0,), register.bits)], (register,))


def test_harvest_reads_new_files_of_a_package(tmp_path, monkeypatch):
    package = tmp_path / "toy_sdk"
    (package / "qasm").mkdir(parents=True)
    (package / "__init__.py").write_text('raise ImportError("unrelated")')
    (package / "qasm" / "lib.inc").write_text("// gate comment\ngate novel(t) a { }\nopaque magic a;")
    (package / "qasm" / "reader.py").write_text("TABLE = {'fresh': 1, 'two words': 2}")
    (package / "gates.pyi").write_text("class OpType:\n    Member = 3\n")
    monkeypatch.syspath_prepend(tmp_path)
    names, included_gates = identifiers.harvest_identifiers(["toy_sdk", "absent_sdk"])
    assert set(names) == {"novel", "magic", "fresh", "Member"}
    assert names.count("novel") > names.count("fresh")
    assert included_gates == {"lib.inc": ["magic", "novel"]}


@pytest.mark.parametrize(
    ("platform_name", "name"), [("qiskit", "rzx"), ("cirq", "iswap"), ("pytket", "ZZMax")]
)
def test_sdk_process_harvests_gate_names(sdk_processes, platform_name, name):
    assert name in harvest_identifiers(sdk_processes[platform_name]).names


def test_swarm_uses_name_features_only_with_identifiers():
    constraints = replace(get_platform_constraints(plugins.load_platforms()["qiskit"]), max_qubits=4)
    assert all(
        NAME_FEATURES.isdisjoint(item.features) for item in generate_programs("swarm", constraints, 200)
    )
    programs = generate_programs("swarm", replace(constraints, identifiers=("novel", "i", "t0")), 600)
    assert set().union(*(program.features for program in programs)) >= NAME_FEATURES
    symbol_names = {symbol.name for program in programs for symbol in program.symbols}
    assert "novel" in symbol_names and symbol_names.isdisjoint({"i", "t0"})
    assert any(register.name == "novel" for program in programs for register in program.registers)


def test_thesis_cases_do_not_depend_on_identifiers():
    planner = Planner(load_preset("thesis"), seed=0)
    policy = Policy(identifiers=dict.fromkeys(planner.preset.platforms, SdkIdentifiers(("novel",))))
    assert all(planner.generate_case(i, policy) == planner.generate_case(i, Policy()) for i in range(5))


@pytest.mark.parametrize("platform_name", ["qiskit", "cirq", "pytket"])
def test_emitters_build_any_name(sdk_processes, platform_name):
    platform = plugins.load_platforms()[platform_name]
    for name in (*SPECIAL_NAMES, "circuit", "lambda", "np", "library", "sympy", "barrier", "delay", "kraus"):
        test_input = TestInput(make_named_program(name), (make_default_call(platform, platform.build.name),))
        assert execute_input(test_input, sdk_processes).verdict is None, name


@pytest.mark.parametrize(
    ("variant", "name", "is_defined"),
    [
        ("sdk", "iswap", True),
        ("sdk", "h", False),
        ("sdk", "ZZ", False),
        ("sdk", "q", False),
        ("sdk-without-include", "h", True),
        ("sdk-without-include", "measure", False),
    ],
)
def test_qasm2_writer_defines_only_valid_names(variant, name, is_defined):
    text = make_reference_writer(QASM2).write_text(X_PROGRAM, {"names": variant, "identifiers": name})
    assert (f"gate {name} " in text) == is_defined
    assert reference.difference(X_PROGRAM, READERS["qasm2"](text, {})).distance < 1e-9


def test_writer_options_omit_gates_of_the_sdks_include_file():
    sdk_identifiers = SdkIdentifiers(("cs", "novel"), {"qelib1.inc": ["cs"]})
    writer, names_by_variant = make_reference_writer(QASM2), {}
    for seed in range(100):
        if options := sdk_identifiers.sample_writer_options(writer, Random(seed)):
            names_by_variant.setdefault(options["names"], set()).update(options["identifiers"].split())
    assert names_by_variant == {"sdk": {"novel"}, "sdk-without-include": {"cs", "novel"}}


def test_json_has_gate_name_only_if_set():
    program = make_named_program("novel")
    assert codec.from_json(codec.to_json(program)) == program
    assert "gate_name" not in codec.to_json(Program(1, [Block((), (0,))]))


@pytest.mark.parametrize("feature", ["odd-symbol", "named-block"])
def test_reduction_removes_irrelevant_names(feature):
    def is_failing(program):
        return program.features >= {feature, "symbol", "block"}

    program = reduce_value(make_named_program("novel"), PROGRAM_PASSES, get_complexity, is_failing)
    assert program.features & (NAME_FEATURES | {"odd-name"}) == {feature}
