"""Text platforms: QCross's OpenQASM writer builds their circuits, and its reader imports them."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from qcross.formats.writing.languages import QASM2
from qcross.platforms.environment import read_environment
from qcross.platforms.inlining import inline_invocation
from qcross.platforms.platform import Platform, Project
from qcross.platforms.reference_writer import ReferenceWriter, make_reference_writer
from qcross.platforms.scripts import format_text_literal, split_imports
from qcross.platforms.steps import Sampler, Step, Transform
from qcross.program import Program
from qcross.runtime.protocol import Invocation


def make_text_platform(
    name: str,
    *,
    display_name: str,
    project: Project,
    runtime_package: str,
    capabilities: frozenset[str],
    read: str,
    matrix: str,
    steps: Iterable[Step],
    writer: ReferenceWriter | None = None,
) -> Platform:
    """Return a platform whose build step passes the text of `writer` to the function `read`.

    `read` and `matrix` are named like `Step.call`. The first sampler in `steps` is the default one. The parent of
    `runtime_package` may hold environment.toml and known_bugs.toml.
    """
    text_writer, steps = writer or make_reference_writer(QASM2), tuple(steps)
    package = runtime_package.rpartition(".")[0] or runtime_package
    directory = Path(str(files(package)))

    @cache
    def inline_read_call() -> tuple[list[str], str]:
        invocation = Invocation(*platform.resolve_function(read), {}, ("circuit",))
        return split_imports(inline_invocation(invocation))

    def emit_build(program: Program) -> str:
        imports, statements = inline_read_call()
        text_literal = format_text_literal(text_writer.write_text(program, {}))
        return "\n".join([*imports, f"text = {text_literal}", statements])

    platform: Platform = Platform(
        name=name,
        display_name=display_name,
        projects={name: project},
        environment=read_environment(path) if (path := directory / "environment.toml").exists() else None,
        catalog_package=package if (directory / "known_bugs.toml").exists() else "",
        capabilities=capabilities,
        template_directory=directory,
        template_globals={"emit_build": emit_build},
        runtime_package=runtime_package,
        build=Transform(
            read.rpartition(".")[2],
            template="{{ emit_build(program) }}",
            contract=text_writer.contract,
            expected_errors=text_writer.expected_errors,
            max_qubits=text_writer.max_qubits,
            rename_bit=text_writer.rename_bit,
            check_precondition=lambda program, _: text_writer.get_unsupported_reason(program, {}),
        ),
        steps=steps,
        matrix=Step("matrix", call=matrix),
        sampler=next((step.name for step in steps if isinstance(step, Sampler)), ""),
        get_outcome_columns=lambda program: [program.bits],
    )
    return platform
