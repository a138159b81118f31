"""Generates and runs direct calls of changed functions, for `campaign --base`. They are generated on the base."""

import inspect
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

from qcross.runtime.api.builder import EXTERNAL_RESOURCE_PATTERN, DiscardError, ScriptBuilder, format_call
from qcross.runtime.api.callees import get_function, resolve_callee
from qcross.runtime.api.imports import add_imports
from qcross.runtime.api.inventory import Entry, Parameter
from qcross.runtime.api.messages import Callee, CallOutcome, CheckOutcome, DirectCall
from qcross.runtime.api.runner import get_script_variables, run_check, run_setup
from qcross.runtime.api.value_pool import PoolValue, ValuePool, rename_variables
from qcross.runtime.protocol import CallTimeoutError

MAX_ATTEMPTS = 8
COLLECTION_PROBABILITY = 0.6
MAX_CONSTRUCTOR_DEPTH = 2
OPTIONAL_ARGUMENT_PROBABILITY = 0.3
_LITERALS = (
    "1",
    "2",
    "0",
    "-1",
    "3",
    "0.5",
    "0.37",
    "-1.0",
    "1j",
    "[0]",
    "[0, 1]",
    "[0, 1, 2]",
    "[0.37]",
    "'a'",
)
_FUNCTIONS = ("lambda first, *_: first", "lambda first: first + 1", "lambda *_: True", "lambda *_: False")
_CONTAINER_PATTERN = re.compile(r"Sequence|Iterable|Collection|[Ll]ist|[Tt]uple|TREE")
_OPERATOR_PATTERN = re.compile(
    r"__([ri]?(add|sub|mul|matmul|truediv|pow|and|or|xor)|eq|ne|[lg][te]|contains)__"
)
_INPUT_PATTERN = re.compile(r"(receiver|value)\d*|\w+_\d+")
"""The variables that hold a receiver or a value from the pool."""
_UNSTABLE_TEXT_PATTERN = re.compile(r"0x[0-9a-f]+|(?<![\d.])\d{10,}|(?<=[a-z])-\d+|(/[\w.@+-]+){3,}")
"""Addresses, ids, counters in names, and paths."""


@cache
def _get_pool(api_module: str, packages: tuple[str, ...]) -> ValuePool:
    return ValuePool(api_module, import_module(api_module).SURFACE, packages)


@cache
def _has_base_named(value_type: type, pattern: str) -> bool:
    return any(re.fullmatch(pattern, base.__name__, re.IGNORECASE) for base in value_type.__mro__[:-1])


def _format_type_pattern(type_name: str) -> str:
    """Match the class after which an alias such as `WiresLike` or `OP_TREE` is named."""
    return re.sub("(Like|LIKE)$", "", type_name.replace("_", "")).replace("TREE", r"\w*")


class _CallGenerator:
    """Generates one call, with arguments from value rules, type hints, parameter names and literals."""

    def __init__(self, pool: ValuePool, callee: Callee, rng: Random) -> None:
        self._pool, self._callee, self._rng = pool, callee, rng
        self._owner, self._member = resolve_callee(callee)
        self._entry = Entry(f"{callee.module}.{callee.name}", "gate", get_function(self._member))
        self._builder = ScriptBuilder(pool.surface, self._entry, str(rng.random()), {})
        self._imports, self._is_guessed = list[str](), False

    def generate_call(self) -> DirectCall:
        class_name, _, name = self._callee.name.rpartition(".")
        if self._owner and name == "__init__":
            expression = f"repr({self._generate_constructor(self._owner, 0)})"
        elif self._owner is None or isinstance(self._member, staticmethod | classmethod):
            self._imports.append(f"from {self._callee.module} import {class_name or name}")
            expression = self._format_call(self._callee.name, self._entry, 0)
        else:
            receiver = self._generate_receiver(self._owner, name)
            receiver = receiver if receiver.isidentifier() else self._builder.assign("receiver", receiver)
            is_property = inspect.isdatadescriptor(self._member) or not callable(self._member)
            expression = f"{receiver}.{name}"
            expression = expression if is_property else self._format_call(expression, self._entry, 0)
        expression = f"list({expression})" if inspect.isgeneratorfunction(self._entry.value) else expression
        setup, expression = add_imports(
            "\n".join(self._builder.statements),
            expression,
            self._pool.packages,
            self._pool.surface.module_aliases,
        )
        return DirectCall("\n".join([*self._imports, setup]), expression, self._is_guessed)

    def _use_value(self, value: PoolValue) -> str:
        value = rename_variables(value, f"_{len(self._builder.statements)}")
        self._builder.statements += value.statements
        self._is_guessed |= value.is_guessed
        return value.expression if value.statements else self._builder.assign("value", value.expression)

    def _generate_receiver(self, owner: type, name: str) -> str:
        def inherits_member(value_type: type) -> bool:
            return owner in value_type.__mro__ and inspect.getattr_static(value_type, name) is self._member

        value = self._pool.sample_value(self._rng, inherits_member)
        if value and self._rng.random() < 0.8:
            return self._use_value(value)
        return self._generate_constructor(self._rng.choice([owner, *owner.__subclasses__()]), 1)

    def _generate_constructor(self, value_type: type, depth: int) -> str:
        if value_type.__name__.startswith("_") or depth > MAX_CONSTRUCTOR_DEPTH:
            raise DiscardError("the class is private, or calls are nested too deeply")
        entry = Entry(f"{value_type.__module__}.{value_type.__name__}", "gate", value_type)
        if self._pool.surface.get_exclusion_reason(entry):
            raise DiscardError("the class is excluded")
        self._imports.append(f"from {value_type.__module__} import {value_type.__name__}")
        return self._format_call(value_type.__name__, entry, depth)

    def _format_call(self, target: str, entry: Entry, depth: int) -> str:
        arguments = {}
        for parameter in entry.parameters:
            is_usable = not (EXTERNAL_RESOURCE_PATTERN.search(parameter.name) or parameter.name == "cls")
            is_passed = parameter.is_required or self._rng.random() < OPTIONAL_ARGUMENT_PROBABILITY
            if is_usable and is_passed and (parameter.is_required or not parameter.name.startswith("_")):
                arguments[parameter.name] = self._generate_argument(entry, parameter, depth)
        parameters = tuple(item for item in entry.parameters if item.name != "cls")
        return format_call(target, replace(entry, declared_parameters=parameters), arguments)

    def _generate_argument(self, entry: Entry, parameter: Parameter, depth: int) -> str:
        rng, annotation = self._rng, parameter.annotation
        type_names = re.findall(r"\b[A-Z]\w+(?![\w.\[])", annotation)
        type_pattern = "|".join(map(_format_type_pattern, type_names))
        is_list = bool(_CONTAINER_PATTERN.search(annotation))
        if annotation.startswith("Callable"):
            self._is_guessed = True
            return rng.choice(_FUNCTIONS)
        if annotation == "bool" or isinstance(parameter.default, bool):
            return str(rng.random() < 0.5)
        if rng.random() < 0.7 and (source := self._sample_values(type_pattern, is_list)):
            self._is_guessed |= is_list
            return source
        # Python's data model allows any operand, and the base has shown that it supports this one.
        self._is_guessed |= not _OPERATOR_PATTERN.fullmatch(entry.short_name)
        if rng.random() < 0.9:
            with suppress(Exception):  # A value rule may depend on the entries for which it was written.
                single_entry = replace(entry, declared_parameters=(replace(parameter, is_required=True),))
                return self._builder.generate_arguments(single_entry)[parameter.name]
        package = import_module(self._callee.module.partition(".")[0])
        namespace = vars(package) | vars(import_module(self._callee.module))
        classes = [namespace[name] for name in type_names if inspect.isclass(namespace.get(name))]
        if classes := [item for item in classes if item.__module__.partition(".")[0] in self._pool.packages]:
            source = self._generate_constructor(rng.choice(classes), depth + 1)
            return f"[{source}]" if is_list else source
        noun = parameter.name.rpartition("_")[2]
        if source := self._sample_values(rf"\w*{noun.removesuffix('s')}\w*", noun.endswith("s")):
            return source if rng.random() < 0.7 else rng.choice(_LITERALS)
        owner_name = self._owner.__name__ if self._owner else ""
        return self._sample_values(rng.choice((owner_name, r"\w+", "")), False) or rng.choice(_LITERALS)

    def _sample_values(self, type_pattern: str, is_list: bool) -> str:
        """Return an object that has a base class whose name matches `type_pattern`, a list of such, or ""."""
        values = [
            self._pool.sample_value(self._rng, lambda value_type: _has_base_named(value_type, type_pattern))
            for _ in range(self._rng.randint(1, 4) if is_list else 1)
        ]
        sources = [self._use_value(value) for value in dict.fromkeys(values) if value]
        return f"[{', '.join(sources)}]" if sources and is_list else "".join(sources)


def generate_call(
    api_module: str, packages: list[str], callee: Callee, seed: str
) -> tuple[DirectCall, CallOutcome] | None:
    """Return a call of `callee` that returns in this process, with its outcome."""
    pool, rng, owner = _get_pool(api_module, tuple(packages)), Random(seed), resolve_callee(callee)[0]

    def is_related(entry: Entry) -> bool:
        value_type = entry.value if inspect.isclass(entry.value) else type(entry.value)
        return owner in value_type.__mro__ or getattr(entry.value, "__module__", "") == callee.module

    if rng.random() < COLLECTION_PROBABILITY:
        pool.collect_values(rng, is_related if rng.random() < 0.6 else bool)
    for _ in range(MAX_ATTEMPTS):
        with suppress(DiscardError):
            call = _CallGenerator(pool, callee, rng).generate_call()
            outcome = run_call(call, packages)
            if outcome.check_outcome.status == "pass":
                return call, outcome
    return None


def store_result(compute_result: Callable[[], Any]) -> None:
    get_script_variables()["result"] = compute_result()


def run_call(call: DirectCall, packages: list[str]) -> CallOutcome:
    """Raise CallTimeoutError after a timeout, because the timer fires only once."""
    if error := run_setup(call.setup):
        if error.is_timeout:
            raise CallTimeoutError
        return CallOutcome(CheckOutcome("skip", "the setup failed"))
    variables = get_script_variables()
    inputs = {name: value for name, value in variables.items() if _INPUT_PATTERN.fullmatch(name)}
    input_digests = {name: compute_digest(value) for name, value in inputs.items()}
    outcome = run_check(__name__, f"store_result(lambda: {call.expression})", packages)
    if outcome.message.endswith(CallTimeoutError.__name__):
        raise CallTimeoutError
    if outcome.status != "pass" or call.expression.endswith("__hash__()"):
        return CallOutcome(outcome)
    if variables["result"] is NotImplemented and _OPERATOR_PATTERN.search(call.expression):
        return CallOutcome(CheckOutcome("skip", "the operand is not supported"))
    # An input that has lost its text, as it may after invalid arguments, cannot be compared.
    modified_names = tuple(
        name
        for name, value in inputs.items()
        if compute_digest(value) not in (input_digests[name], compute_digest())
    )
    digest = compute_digest(variables["result"], *(inputs[name] for name in modified_names))
    return CallOutcome(outcome, digest, modified_names)


def compute_digest(*values: object) -> int:
    """Return a checksum of the text of `values` that ignores rounding, addresses and the order of tokens.

    The order of a set may depend on addresses, which differ between the head's process and the base's.
    """
    text = ""
    for value in values:
        with suppress(Exception):  # Other calls test `__repr__` and `__str__`.
            text += f" {value!r} {value}"
    text = re.sub(
        r"-?\d+\.\d*(e[-+]?\d+)?",
        lambda match: str(round(float(match[0]), 6) + 0.0),
        _UNSTABLE_TEXT_PATTERN.sub("", text),
    )
    return zlib.crc32(ascii(sorted(re.findall(r"[\w.]+|\S", text))).encode())
