from collections.abc import Callable
from typing import Any

from qcross.runtime.capture.messages import CallKind

CallHandler = Callable[[str, CallKind, str, Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]
"""Maps (runtime package, kind, name, function, args, kwargs) to a result, or to NotImplemented to run the call."""
History = list[tuple[str, Any]]


class Stub:
    """Replaces an SDK object that opens connections or was removed, and forwards each call to `on_call`.

    `_history` lists the calls, keyword arguments and assignments that configured it, each with its value.
    """

    _name: str
    _on_call: CallHandler
    _history: History

    def __init__(self, name: str, on_call: CallHandler, history: History | None = None) -> None:
        vars(self).update(_name=name, _on_call=on_call, _history=history or [])

    def __getattr__(self, name: str) -> "Stub":
        if name.startswith("_"):
            raise AttributeError(name)
        return Stub(name, self._on_call, self._history)

    def __setattr__(self, name: str, value: Any) -> None:
        self._history.append((name, value))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = self._on_call("", "stub", self._name, self, args, kwargs)
        if result is not NotImplemented:
            return result
        history = self._history or []  # An uncalled class or function has its own history.
        history += [(self._name, args), *kwargs.items()]
        return Stub(self._name, self._on_call, history)

    def _return_self(self, *_: object) -> "Stub":
        return self

    __enter__ = __or__ = __ror__ = __getitem__ = _return_self
    __iter__ = None  # Iteration through `__getitem__` would never end.

    def __exit__(self, *_: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"<stub for {self._name}>"
