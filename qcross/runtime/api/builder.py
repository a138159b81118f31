"""Builds the setup of an API script, with arguments from declarations, examples and type hints."""

import ast
import enum
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from qcross.runtime.api import values
from qcross.runtime.api.choices import ChoiceRecord, Choices
from qcross.runtime.api.inventory import Entry, Parameter
from qcross.runtime.api.surface import Surface, ValueRule

Value = TypeVar("Value")

OPTIONAL_ARGUMENT_PROBABILITY = 0.4
EXAMPLE_PROBABILITY = 0.25
MAX_CALL_DEPTH = 4
EXTERNAL_RESOURCE_PATTERN = re.compile(r"file|path|dir(ectory)?$|folder|url|address|host|token|process")
"""Parameters that get no value unless a rule declares one, since a call could write or connect to it."""
_SEQUENCE_TYPES = {"list", "List", "Sequence", "Iterable", "Collection"}


class DiscardError(Exception):
    """No script can be generated from these choices. The message is the counted reason."""


class ScriptBuilder(Choices):
    def __init__(self, surface: Surface, entry: Entry, seed: str | None, replayed: Mapping[str, int]) -> None:
        super().__init__(seed, replayed)
        self.surface, self.entry = surface, entry
        self.statements: list[str] = []
        self.unconfirmed_reason = ""
        self.covered_entry_names = [entry.name]
        self.example_choices: list[ChoiceRecord] = []
        self._shared_values: dict[str, Any] = {}
        self._call_depth = 0

    def assign(self, name: str, expression: str) -> str:
        """Add an assignment to `name`, with a numeric suffix if it is taken, and return the variable."""
        count = sum(bool(re.match(rf"{name}\d* = ", statement)) for statement in self.statements)
        variable = f"{name}{count + 1}" if count else name
        self.statements.append(f"{variable} = {expression}")
        return variable

    def get_shared(self, name: str, generate_value: Callable[[], Value]) -> Value:
        """Return the value, such as a qubit count, on which the arguments of one outermost call must agree."""
        if name not in self._shared_values:
            outer_path, self._path = (
                self._path,
                "",
            )  # The value must not change when another argument is omitted.
            with self.enter_scope(f"shared {name}"):
                self._shared_values[name] = generate_value()
            self._path = outer_path
        value: Value = self._shared_values[name]
        return value

    @contextmanager
    def use_shared(self, **shared_values: Any) -> Iterator[None]:
        """Replace all shared values for the duration, as for a nested or a second object."""
        outer_values, self._shared_values = self._shared_values, shared_values
        try:
            yield
        finally:
            self._shared_values = outer_values

    def mark_unconfirmed(self, reason: str) -> None:
        """Make any failure of this script a suspect, because its input or its expectation is not documented."""
        self.unconfirmed_reason = self.unconfirmed_reason or reason

    def generate_call(self, entry: Entry | None = None, /, callee: str = "", **fixed: str | None) -> str:
        """Return a call of `entry`, or of `callee` with its signature. A `fixed` argument of None is omitted."""
        entry = entry or self.entry
        if entry.is_constant:
            return entry.name
        return format_call(callee or entry.name, entry, self.generate_arguments(entry, **fixed))

    def generate_arguments(self, entry: Entry, /, **fixed: str | None) -> dict[str, str]:
        if self._call_depth >= MAX_CALL_DEPTH:
            raise DiscardError("calls are nested too deeply")
        self._call_depth += 1
        try:
            with self.enter_scope("call"):
                arguments = {**self._generate_joint_arguments(entry, is_constrained=bool(fixed)), **fixed}
                for parameter in entry.parameters:
                    if parameter.name not in arguments:
                        with self.enter_scope(parameter.name):
                            arguments[parameter.name] = self._generate_argument(entry, parameter)
        finally:
            self._call_depth -= 1
        return {name: source for name, source in arguments.items() if source}

    def _generate_joint_arguments(self, entry: Entry, *, is_constrained: bool) -> Mapping[str, str]:
        """Return the arguments of a declared generator or of a docstring example, or none."""
        for pattern, generate_arguments in self.surface.argument_generators.items():
            if re.fullmatch(pattern, entry.short_name):
                return generate_arguments(self)
        examples = [] if is_constrained or self._call_depth > 1 else self.surface.get_examples(entry)
        if entry is self.entry:  # The next two choices select an example.
            self.example_choices += (self.predict_record(1, index) for index in range(len(examples)))
        if not examples or not self.sample_boolean(EXAMPLE_PROBABILITY):
            return {}
        example = self.sample_from(examples)
        arguments = {parameter.name: "" for parameter in entry.parameters}
        for index, (parameter, node) in enumerate(zip(entry.parameters, example.args, strict=False)):
            nodes = example.args[index:] if parameter.kind == "variadic" else [node]
            arguments[parameter.name] = ", ".join(map(ast.unparse, nodes))
            if parameter.kind == "variadic":
                break
        return arguments | {
            keyword.arg: ast.unparse(keyword.value) for keyword in example.keywords if keyword.arg
        }

    def _generate_argument(self, entry: Entry, parameter: Parameter) -> str | None:
        annotation = _parse_annotation(parameter.annotation)
        rule = self._find_rule(
            entry, parameter, ast.unparse(annotation) if annotation else parameter.annotation
        )
        is_passed = parameter.is_required or (rule and rule.is_always_passed)
        if not is_passed and not self.sample_boolean(OPTIONAL_ARGUMENT_PROBABILITY):
            return None
        if rule:
            return rule.generate_value(self)
        source = None
        if not EXTERNAL_RESOURCE_PATTERN.search(parameter.name):
            if isinstance(parameter.default, enum.Enum):
                return self._generate_member(type(parameter.default))
            has_simple_default = isinstance(parameter.default, bool | int | float | str)
            default_type = ast.Name(type(parameter.default).__name__) if has_simple_default else None
            source = self._generate_typed_value(entry, parameter, annotation or default_type)
        if source is None and parameter.is_required and parameter.kind != "variadic":
            raise DiscardError("no value is known for a required parameter")
        return source

    def _find_rule(self, entry: Entry, parameter: Parameter, annotation: str) -> ValueRule | None:
        for rule in self.surface.value_rules:
            patterns = (
                (rule.name, parameter.name),
                (rule.annotation, annotation),
                (rule.entry, entry.short_name),
            )
            if all(re.fullmatch(pattern, text, re.DOTALL) for pattern, text in patterns):
                return rule
        return None

    def _generate_typed_value(self, entry: Entry, parameter: Parameter, node: ast.expr | None) -> str | None:
        if node and (rule := self._find_rule(entry, parameter, ast.unparse(node))):
            return rule.generate_value(self)
        match node:
            case ast.BinOp(left, ast.BitOr(), right):
                return self._generate_alternative(entry, parameter, [left, right])
            case ast.Subscript(ast.Name(container), argument):
                members = argument.elts if isinstance(argument, ast.Tuple) else [argument]
                if container == "Literal":
                    return ast.unparse(self.sample_from(members))
                if container in ("Union", "Optional"):
                    return self._generate_alternative(entry, parameter, members)
                if container in _SEQUENCE_TYPES:
                    items = self.sample_list(
                        lambda: self._generate_typed_value(entry, parameter, argument), 1, 3
                    )
                    self._mark_guessed(entry, parameter, is_guessed=None not in items)
                    return None if None in items else values.format_list(items)
            case ast.Name(type_name):
                return self._generate_named_type(entry, parameter, type_name)
        return None

    def _generate_alternative(self, entry: Entry, parameter: Parameter, nodes: list[ast.expr]) -> str | None:
        alternatives = self.sample_distinct(nodes, len(nodes))
        return next(
            filter(None, (self._generate_typed_value(entry, parameter, node) for node in alternatives)), None
        )

    def _generate_named_type(self, entry: Entry, parameter: Parameter, type_name: str) -> str | None:
        if type_name == "bool":
            return str(self.sample_boolean() == bool(parameter.default))
        if type_name == "float":
            # A default suggests a tolerance or a rate, whose valid range is unknown.
            self._mark_guessed(entry, parameter, is_guessed=bool(parameter.default))
            return values.generate_angle(self)
        if type_name == "int":
            self._mark_guessed(entry, parameter)
            return str(self.sample_integer(1, 4))
        if type_name == "str":
            documented_values = re.findall(r"""['"]([\w-]+)['"]""", parameter.description)
            self._mark_guessed(entry, parameter, is_guessed=not documented_values)
            return (
                repr(self.sample_from(documented_values)) if documented_values else values.generate_name(self)
            )
        argument_entry = self.surface.find_entry(type_name)
        if argument_entry is None or not inspect.isclass(argument_entry.value):
            return None
        if issubclass(argument_entry.value, enum.Enum):
            return self._generate_member(argument_entry.value)
        return self.generate_call(argument_entry)

    def _generate_member(self, enumeration: type[enum.Enum]) -> str:
        member_name = self.sample_from(list(enumeration.__members__))
        return f"{enumeration.__module__}.{enumeration.__qualname__}.{member_name}"

    def _mark_guessed(self, entry: Entry, parameter: Parameter, *, is_guessed: bool = True) -> None:
        if is_guessed:
            self.mark_unconfirmed(
                f"The valid values of {parameter.name} in {entry.short_name} are not known."
            )


def format_call(callee: str, entry: Entry, arguments: Mapping[str, str]) -> str:
    """Pass the leading required parameters by position, and the others by name."""
    sources, remaining_arguments = [], dict(arguments)
    for parameter in entry.parameters:
        is_named = parameter.kind == "keyword" or (parameter.kind == "any" and not parameter.is_required)
        if is_named or parameter.name not in remaining_arguments:
            break
        sources.append(remaining_arguments.pop(parameter.name))
    sources += [f"{name}={source}" for name, source in remaining_arguments.items()]
    return f"{callee}({', '.join(sources)})"


@cache
def _parse_annotation(text: str) -> ast.expr | None:
    """Parse a type hint or a docstring's type, without module prefixes and Sphinx markup."""
    text = re.sub(r"(?<![\w'\"])(?:[A-Za-z_]\w*\.)+(?=\w)|:class:|[`~]|, optional", "", text)
    try:
        node = ast.parse(text.replace(" or ", " | ").strip(". "), mode="eval").body
    except SyntaxError:
        return None
    return (
        _parse_annotation(node.value)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        else node
    )
