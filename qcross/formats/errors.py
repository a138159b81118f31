from qcross.errors import TextError


class InvalidText(TextError):
    """The format's specification forbids the text."""


class UndefinedGateError(InvalidText):
    """The text calls a gate that is not defined in it or in an included file."""


class UndefinedOperationError(InvalidText):
    """An operand is out of range. If `is_const` is false, this is an error only when it is executed."""

    def __init__(self, message: str, *, is_const: bool = True) -> None:
        super().__init__(message)
        self.is_const = is_const


class NonFiniteResultError(InvalidText):
    """A floating-point operation has no finite result."""


class UnsupportedText(TextError):
    """The text may be valid, but a Program cannot represent it."""


class ConditionallyUndefinedError(UnsupportedText):
    """An operand is out of range for measurement results that may be impossible."""


class locate_errors:
    """Context manager that sets a missing `TextError.line`. A class, since @contextmanager is slow per instruction."""

    def __init__(self, line: int | None) -> None:
        self._line = line

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, TextError):
            error.set_default_line(self._line)
