"""Conformance tests that check a platform's declarations and imports without running the SDK."""

import ast
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec, resolve_name
from pathlib import Path

from qcross.cases import plugins
from qcross.contract.base import (
    BELL_PROGRAM,
    TIMEOUT_SECONDS,
    ContractBase,
    generate_programs,
    make_default_input,
)
from qcross.platforms import Platform, Reader, Sampler, Transform, Writer
from qcross.platforms.inlining import list_required_parameters
from qcross.platforms.invocations import make_invocation
from qcross.platforms.step_builders import make_constant_arguments
from qcross.program.features import GATE_PREFIX
from qcross.program.gates import GATE_DEFINITIONS

_LIST_MODULES = "import sys; from qcross.cases import plugins; plugins.load_platforms(); print(*sys.modules)"
_PORTABLE_MODULES = re.compile(r"qcross\.(runtime|errors|limits|formats\.(errors|quil))(\.|$)")
"""The modules of QCross that parse on Python 3.11 and import no engine module."""


class DeclarationTests(ContractBase):
    def test_name_matches_entry_point(self, platform: Platform) -> None:
        assert platform.name == self.name

    def test_loading_imports_no_sdk(self, platform: Platform) -> None:
        output = subprocess.check_output(
            [sys.executable, "-c", _LIST_MODULES], text=True, timeout=TIMEOUT_SECONDS
        )
        assert not platform.modules.intersection(output.split())

    def test_runtime_imports_are_allowed(self, platform: Platform) -> None:
        """The adapter is exempt, because it runs in the user's process."""
        allowed_modules = {*sys.stdlib_module_names, "numpy"}
        allowed_modules.update(*(member.modules for member in platform.process_platforms))
        if environment := platform.environment:
            allowed_modules |= {
                requirement.module.partition(".")[0] for requirement in environment.requirements
            }
            packages = (pin.partition("==")[0] for pin in environment.pins)
            allowed_modules |= {package.removesuffix("-python").replace("-", "_") for package in packages}
        prefix = f"{platform.runtime_package}."
        modules = [*platform.call_modules, *(prefix + name for name in ("importer", "hooks", "loader"))]
        for module in modules:
            for name in _list_imports(module):
                if not name.startswith(prefix):
                    is_allowed = name.partition(".")[0] in allowed_modules or _PORTABLE_MODULES.match(name)
                    assert is_allowed, (module, name)
                else:
                    modules += {name, name.rpartition(".")[0]}.difference(modules)

    def test_step_names_are_unique(self, platform: Platform) -> None:
        counts = Counter(step.name for step in (platform.build, *platform.steps))
        assert not [name for name, count in counts.items() if count > 1]

    def test_referenced_names_exist(self, platform: Platform) -> None:
        steps = (platform.build, *platform.steps)
        step_names = {
            platform.measure_all,
            *platform.default_steps,
            *platform.base_steps,
            *platform.transform_dependencies,
        } - {""}
        step_names |= {name for step in steps for name in (*step.depends_on, *step.prepare)}
        assert step_names <= {step.name for step in steps}
        assert {step.relation for step in steps} <= {"", *plugins.load_relations()}
        assert {step.project for step in steps} <= {"", *platform.projects}
        assert set(platform.services) <= set(plugins.list_service_names())
        assert {step.service for step in steps} <= {"", *platform.services}
        gate_features = {feature for feature in platform.capabilities if feature.startswith(GATE_PREFIX)}
        assert gate_features <= {GATE_PREFIX + name for name in GATE_DEFINITIONS}

    def test_function_parameters_can_be_bound(self, platform: Platform) -> None:
        steps = [platform.build, *platform.steps, *filter(None, [platform.matrix])]
        variables = {"circuit", "text", *(name for step in steps for name in step.outputs)}
        for program in generate_programs(platform):
            build_call = make_default_input(platform, program).calls[0]
            if not build_call.step.get_skip_reason(program, build_call.options):
                variables.update(compile(build_call.render_source(program), "build", "exec").co_names)
        for step in steps:
            sampler_options = ("shots", "seed") if isinstance(step, Sampler) else ()
            implicit_options = ("width", "has_layout") if step is platform.matrix else sampler_options
            options = dict.fromkeys([*step.options, *implicit_options])
            # An argument function may require a program that its step supports, so none is called.
            arguments = make_constant_arguments(**dict.fromkeys([*step.arguments, *platform.arguments]))
            stub = replace(step, arguments=arguments)
            postconditions = step.postconditions.values() if isinstance(step, Transform) else ()
            assert step is platform.build or not step.template, f"{step.name}: template must be empty"
            for function in filter(None, (step.call, *postconditions)):
                invocation = make_invocation(platform, stub, BELL_PROGRAM, options, function)
                required_names = list_required_parameters(invocation.module, invocation.function)
                unbound_names = required_names - variables - invocation.arguments.keys()
                assert not unbound_names, f"{step.name}: {function} has unbound parameters {unbound_names}"

    def test_referenced_steps_have_required_types(self, platform: Platform) -> None:
        assert not platform.sampler or isinstance(platform.get_step(platform.sampler), Sampler)
        for step in platform.steps:
            assert all(isinstance(platform.get_step(name), Transform) for name in step.prepare), step.name
            dependencies = map(platform.get_step, step.depends_on)
            has_sampler = any(isinstance(dependency, Sampler) for dependency in dependencies)
            assert isinstance(step, Sampler) or not has_sampler, step.name

    def test_reader_formats_have_writers(self, platform: Platform) -> None:
        writer_formats = {step.format for step in platform.steps if isinstance(step, Writer)}
        assert {step.format for step in platform.steps if isinstance(step, Reader)} <= writer_formats

    def test_options_serialize_to_json(self, platform: Platform) -> None:
        for step in (platform.build, *platform.steps):
            for name, choices in step.options.items():
                assert json.dumps([choices[0], choices[-1]], allow_nan=False), (step.name, name)

    def test_expected_errors_cite_sources(self, platform: Platform) -> None:
        step_errors = (error for step in (platform.build, *platform.steps) for error in step.expected_errors)
        for error in (*platform.expected_errors, *step_errors):
            assert error.source and error.reason and re.compile(error.message_pattern), error


def _list_imports(module: str) -> Iterator[str]:
    """Yield the dotted names that `module` imports, if it exists. Raises SyntaxError unless it parses on 3.11."""
    top_level, *submodules = module.split(".")
    module_spec = find_spec(top_level)
    path = Path(*(module_spec and module_spec.submodule_search_locations) or (), *submodules)
    for file in filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py")):
        package = module if file.parent == path else module.rpartition(".")[0]
        for node in ast.walk(ast.parse(file.read_bytes(), file, feature_version=(3, 11))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{source}.{alias.name}" for alias in node.names)
