"""Ranks the functions of a failing run. A score is a weighted sum of the features that docs/localization.md lists."""

import linecache
import math
import re
from collections import Counter
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from qcross.runtime.line_coverage import TEST_FILE_PATTERNS
from qcross.runtime.tracing.messages import FunctionKey, RunTrace
from qcross.triage.failure_trace import FailureTrace
from qcross.triage.first_location import select_first_function

WEIGHTS = {
    "line_spectrum": 1.1,
    "in_every_passing_run": -1.2,
    "line_spectrum_in_component_file": -0.5,
    "takes_other_branch": -1.0,
    "skips_lines": 0.6,
    "inherits_spectrum": -0.4,
    "wrong_output": 0.6,
    "innermost_wrong_output": 1.0,
    "exonerated": -0.5,
    "loses_information": 1.9,
    "on_stack": 0.8,
    "stack_proximity": 1.7,
    "innermost_frame": 1.1,
    "raises_deliberately": -0.8,
    "recent_call": 0.9,
    "helper_of_stack": 0.6,
    "formats_error": -1.5,
    "component_words": 0.8,
    "trigger_words": 0.9,
    "message_words": 0.9,
    "called_by_component": 0.8,
    "faulty_pass_file": 1.5,
    "component_directory": 0.6,
    "trigger_file": 0.5,
    "trigger_argument": 0.7,
    "trigger_identifier": 0.7,
    "message_identifier": 0.7,
    "arithmetic": 0.7,
    "predicate": 0.6,
    "closure": 0.8,
    "callee_count": 0.5,
    "caller_count": -0.5,
    "reference_count": -0.3,
    "setup_only": -0.6,
    "verified_setup": -0.7,
    "initializes_cache": -2.0,
    "also_in_setup": -1.3,
    "accessor": -0.7,
    "boilerplate": -0.7,
    "native_function": 1.0,
    "native_component": 4.0,
}
PASSING_RUN_PENALTY = 3.0
"""The decrease in the score of a line that every passing run executes."""
FAILING_RUN_PENALTY = 2.0
"""The decrease in the score of a line that none of the other failing runs executes."""
NEUTRAL_LINE_PENALTY = 2.3
STACK_DECAY = 0.7
RECENT_CALL_COUNT = 15
MAX_WORD_SIMILARITY = 1.5

_BOILERPLATE_PATTERN = re.compile(
    r"(^|\.)(__(?!init__|call__|array__|r?pow__|r?mul__|r?add__|matmul__)\w+__|<\w+>)$|^\w*(Error|Exception)\."
)
"""Special methods that implement no gate's semantics, module-level lambdas, and the methods of exceptions."""
_NEUTRAL_LINE_PATTERN = re.compile(
    r"\s*(try:|pass$|(from \S+ )?import |def |return (self\.)?\w*$|[)\]}]|\w+,$)"
)
"""Lines that compute nothing."""
_ARITHMETIC_PATTERN = re.compile(r" [-+*/%]=? |\b\d")
_PREDICATE_NAME_PATTERN = re.compile(r"(^|\.)_*(is|has|can)_\w*$")
_BOOLEAN_RETURN_PATTERN = re.compile(r"return (True|False|not |any\(|all\(|isinstance)")
_WORD_PATTERN = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]+(?![a-z])")

type _Features = dict[str, float]


class RankedFunction(NamedTuple):
    key: FunctionKey
    path: str
    line: int
    features: _Features

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.features.items())


def rank_functions(trace: FailureTrace) -> list[RankedFunction]:
    """Return the functions of the failing run, most suspicious first."""
    functions = map(_FeatureExtractor(trace).describe_function, trace.functions)
    ranking = sorted(functions, key=lambda function: (-round(function.score, 6), function.key))
    first_key = select_first_function(trace, [function.key for function in ranking]) if ranking else None
    return sorted(ranking, key=lambda function: function.key != first_key)


class _FeatureExtractor:
    def __init__(self, trace: FailureTrace) -> None:
        self._trace, self._stack = trace, list(trace.stack_lines)
        self._words = {
            key: _split_words(f"{key.name} {PurePosixPath(key.file).stem}") for key in trace.functions
        }
        self._word_counts = Counter(word for words in self._words.values() for word in words)
        message = trace.reply.error.message[:200] if trace.reply.error else ""
        self._query_words = {
            "component_words": _split_words(
                " ".join(key.name for key in trace.faulty_passes) or trace.component
            ),
            "trigger_words": _split_words(" ".join(trace.trigger_identifiers)),
            "message_words": _split_words(message),
        }
        # Unlike a word of prose, an identifier has an underscore or an inner capital.
        self._message_identifiers = set(re.findall(r"\w+[A-Z_]\w+", message))
        self._trigger_files = {
            key.file for key in trace.functions if _get_owner(key) in trace.trigger_identifiers
        }
        self._component_callees = trace.find_reachable(trace.component_functions)
        self._component_files = {key.file for key in trace.component_functions if trace.functions[key].lines}
        self._component_directories = {
            key.file.rpartition("/")[0] for key in trace.component_functions if trace.functions[key].path
        }
        self._last_call_index = max(
            (function.last_call_index for function in trace.functions.values()), default=0
        )

    def describe_function(self, key: FunctionKey) -> RankedFunction:
        trace, function = self._trace, self._trace.functions[key]
        lines = {
            line: linecache.getline(function.path, line) for line in function.lines or function.setup_lines
        }
        line_scores = self._score_lines(key, lines) or {function.first_line: -PASSING_RUN_PENALTY}
        # Of equally suspicious lines, the last is usually the one that computes the result.
        line = trace.stack_lines.get(key) or max(line_scores, key=lambda line: (line_scores[line], line))
        features = {
            **self._compute_spectrum_features(key, max(line_scores.values())),
            **self._compute_value_features(key),
            **self._compute_stack_features(key, lines.get(line, "")),
            **self._compute_name_features(key, " ".join(lines.values())),
            **self._compute_code_features(key, list(lines.values())),
        }
        return RankedFunction(key, function.path, line, features)

    def _get_lines(self, key: FunctionKey, run: RunTrace) -> set[int]:
        """Return the lines that `run` executed in the phase in which the failing run called the function."""
        if key not in run:
            return set()
        return set(run[key].lines if self._trace.functions[key].lines else run[key].setup_lines)

    def _score_lines(self, key: FunctionKey, lines: dict[int, str]) -> dict[int, float]:
        passing_runs, failing_runs = (
            [self._get_lines(key, run) for run in runs]
            for runs in (self._trace.reply.passing_runs, self._trace.reply.other_failing_runs)
        )
        # No passing run executes the statement that reports an error, but that is no evidence against it.
        error_line = self._trace.stack_lines.get(key, 0)
        is_raised_here = _is_raise_statement(lines.get(error_line, ""))
        # The same holds for a handler that runs while the error propagates.
        handler_lines = (
            line
            for line, text in lines.items()
            if line > error_line > 0 and text.lstrip().startswith("except")
        )
        end_line = error_line if is_raised_here else min(handler_lines, default=math.inf)
        scores = {}
        for line, text in lines.items():
            if line < end_line:
                passing_share = sum(line in run for run in passing_runs) / max(1, len(passing_runs))
                missing_share = sum(line not in run for run in failing_runs) / max(1, len(failing_runs))
                scores[line] = -(
                    PASSING_RUN_PENALTY * math.sqrt(passing_share)
                    + FAILING_RUN_PENALTY * missing_share
                    + NEUTRAL_LINE_PENALTY * bool(_NEUTRAL_LINE_PATTERN.match(text))
                )
        return scores

    def _list_passing_lines(self, key: FunctionKey) -> list[set[int]]:
        """Return the executed lines for each passing run whose statements under test call the function."""
        runs = self._trace.reply.passing_runs
        return [set(run[key].lines) for run in runs if key in run and run[key].lines]

    def _compute_spectrum_features(self, key: FunctionKey, line_score: float) -> _Features:
        function, passing_runs = self._trace.functions[key], self._trace.reply.passing_runs
        lines, passing_lines = set(function.lines), self._list_passing_lines(key)
        return {
            "line_spectrum": line_score,
            # A pass that ignores a case executes the same lines as in a passing run.
            "line_spectrum_in_component_file": line_score
            * (bool(function.path) and key.file in self._component_files),
            "in_every_passing_run": bool(passing_runs)
            and all(self._get_lines(key, run) for run in passing_runs),
            "takes_other_branch": bool(passing_lines and lines.difference(*passing_lines)),
            "skips_lines": key not in self._stack
            and bool(passing_lines and set.intersection(*passing_lines) - lines),
            "inherits_spectrum": bool(passing_runs and function.callers)
            and not any(map(self._list_passing_lines, (key, *function.callers))),
        }

    def _compute_value_features(self, key: FunctionKey) -> _Features:
        trace, wrong_keys = self._trace, self._trace.wrong_output_functions
        return {
            "wrong_output": key in wrong_keys,
            "innermost_wrong_output": key in wrong_keys and trace.find_reachable([key]) & wrong_keys == {key},
            "exonerated": key in trace.exonerated_functions,
            "loses_information": trace.functions[key].loses_information,
        }

    def _compute_stack_features(self, key: FunctionKey, current_line: str) -> _Features:
        function, is_on_stack, is_innermost = (
            self._trace.functions[key],
            key in self._stack,
            self._stack[:1] == [key],
        )
        has_returned = bool(self._trace.reply.error and function.lines) and not is_on_stack
        later_call_count = self._last_call_index - function.last_call_index
        return {
            "on_stack": is_on_stack,
            "stack_proximity": is_on_stack and STACK_DECAY ** self._stack.index(key),
            "innermost_frame": is_innermost,
            "raises_deliberately": is_innermost and _is_raise_statement(current_line),
            "recent_call": has_returned and math.exp(-later_call_count / RECENT_CALL_COUNT),
            "helper_of_stack": has_returned
            and any(caller in self._stack and caller.file == key.file for caller in function.callers),
            "formats_error": key in self._trace.formatting_functions,
        }

    def _compute_name_features(self, key: FunctionKey, text: str) -> _Features:
        identifiers = set(re.findall(r"\w+", text))
        # A word that few of the run's functions have counts more.
        similarities = {
            name: min(
                MAX_WORD_SIMILARITY, sum(self._word_counts[word] ** -0.5 for word in words & self._words[key])
            )
            for name, words in self._query_words.items()
        }
        return similarities | {
            "native_component": not self._trace.functions[key].path
            and key.name in self._trace.component_names,
            "called_by_component": key in self._component_callees,
            "faulty_pass_file": any(key.file == other.file for other in self._trace.faulty_passes),
            "component_directory": key.file.rpartition("/")[0] in self._component_directories,
            "trigger_file": key.file in self._trigger_files,
            "trigger_argument": bool(
                self._trace.functions[key].argument_types & self._trace.trigger_identifiers
            ),
            "trigger_identifier": bool(identifiers & self._trace.trigger_identifiers),
            "message_identifier": bool(self._message_identifiers & {*identifiers, *key.name.split(".")}),
        }

    def _compute_code_features(self, key: FunctionKey, lines: list[str]) -> _Features:
        function = self._trace.functions[key]
        package_directory = function.path.removesuffix(key.file) + key.file.partition("/")[0]
        reference_count = (
            _count_references(package_directory)[_get_owner(key).encode()] if function.path else 1
        )
        is_native_function = not function.path and "." not in key.name and key.name.islower()
        return {
            "arithmetic": math.log1p(len(_ARITHMETIC_PATTERN.findall(" ".join(lines)))),
            "predicate": bool(
                _PREDICATE_NAME_PATTERN.search(key.name) or _BOOLEAN_RETURN_PATTERN.search(" ".join(lines))
            ),
            "closure": "<locals>" in key.name,
            "callee_count": math.log1p(len(self._trace.callees[key])),
            "caller_count": math.log(max(1, len(function.callers))),
            "reference_count": math.log1p(reference_count),
            "setup_only": not function.lines,
            "verified_setup": self._trace.is_verified_setup(key),
            "initializes_cache": function.runs_once and key not in self._stack,
            "also_in_setup": bool(function.lines and function.setup_lines),
            "accessor": len(lines) <= 1 and not is_native_function,
            "boilerplate": function.is_wrapper or bool(_BOILERPLATE_PATTERN.search(key.name)),
            "native_function": is_native_function,
        }


@cache
def _count_references(package_directory: str) -> Counter[bytes]:
    """Return the number of source files of the package in which each identifier occurs."""
    counts = Counter[bytes]()
    separators = bytes(byte for byte in range(256) if not (bytes([byte]).isalnum() or byte == ord("_")))
    table = bytes.maketrans(
        separators, b" " * len(separators)
    )  # Several times faster than a regular expression.
    for path in Path(package_directory).rglob("*.py"):
        if not any(map(path.match, TEST_FILE_PATTERNS)):
            counts.update(set(path.read_bytes().translate(table).split()))
    return counts


def _get_owner(key: FunctionKey) -> str:
    """Return the name of the top-level class or function that contains the function."""
    return key.name.partition(".")[0]


def _split_words(text: str) -> set[str]:
    return {word.lower() for word in _WORD_PATTERN.findall(text) if len(word) > 2}


def _is_raise_statement(line: str) -> bool:
    return line.lstrip().startswith("raise")
