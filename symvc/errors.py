"""Exception classes for invalid input and for internal errors."""


class SymvcError(Exception):
    """Invalid input. The message is one line that names the location and the cause."""


class ParseError(SymvcError):
    """Text that cannot be parsed. `column` is 1-based."""

    def __init__(self, cause: str, text: str, column: int) -> None:
        super().__init__(cause, text, column)
        self.cause, self.text, self.column = cause, text, column

    def __str__(self) -> str:
        return f"column {self.column}: {self.cause}"


class ContradictoryHypotheses(SymvcError):
    """The hypotheses are unsatisfiable, so they would prove any claim."""


class OutsideConditions(SymvcError):
    """A bound was evaluated at values for which it is not known to hold."""


class InternalError(Exception):
    """Two components of symvc disagree. This is a bug, never a verdict."""
