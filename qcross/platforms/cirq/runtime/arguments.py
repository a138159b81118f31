"""The types of the namespace variables, and keyword arguments that several calls share."""

from typing import Any

import cirq

Qubits = list[cirq.Qid]
Values = dict[Any, Any]
Keywords = dict[str, Any]
Features = frozenset[str]


def to_context_keyword(context: Keywords) -> Keywords:
    return {"context": cirq.TransformerContext(**context)} if context else {}


def to_resolver_keyword(values: Values, features: Features) -> Keywords:
    return {"param_resolver": values} if "symbol" in features else {}
