"""Each target takes any text, and may raise nothing but a SymvcError."""

from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import symvc
from symvc.documents import read_document
from symvc.documents.segments import LIST, Begin, End, Item
from symvc.errors import SymvcError
from symvc.kernel.lowering import lower_term
from symvc.printing.latex import to_latex
from symvc.printing.text import to_text
from symvc.syntax.conversion import to_kernel_term
from symvc.syntax.latex import parse_latex, parse_readings
from symvc.syntax.latex.tokens import INTERNAL_ERROR
from symvc.syntax.surface import is_scalar
from symvc.syntax.text import parse_formula

CHECK_TIMEOUT = 0.1  # seconds for each step of a whole document


def exercise_term(term):
    to_text(term)
    to_latex(term)
    lower_term(term)


def fuzz_formula(text):
    try:
        for node in filter(is_scalar, parse_readings(text)):
            exercise_term(to_kernel_term(node))
        parse_latex(text)
    except SymvcError as error:
        assert_no_internal_error([str(error)])


def fuzz_claim(text):
    with suppress(SymvcError):
        exercise_term(parse_formula(text))


@contextmanager
def create_notes(text, suffix):
    with TemporaryDirectory() as directory:
        path = Path(directory, "notes").with_suffix(suffix)
        path.write_text(text, "utf-8")
        Path(directory, ".git").mkdir()  # limits the search for a master file
        yield path


def assert_no_internal_error(causes):
    assert not [cause for cause in causes if INTERNAL_ERROR in cause]


def read_notes(text, suffix):
    """Parse `text`, and assert that the parser reports no internal error and that its blocks nest."""
    with create_notes(text, suffix) as path:
        document = read_document(path)
    assert_no_internal_error(cause for _, cause in document.faults)
    open_kinds = []
    for element in document.segments:
        if isinstance(element, Begin):
            open_kinds.append(element.kind)
        elif isinstance(element, End):
            assert open_kinds.pop() == element.kind
        elif isinstance(element, Item):
            assert LIST in open_kinds
    assert not open_kinds


def check_notes(text, suffix):
    with create_notes(text, suffix) as path:
        try:
            causes = [step.reason for step in symvc.check(path, timeout=CHECK_TIMEOUT).steps]
        except SymvcError as error:
            causes = [str(error)]
    assert_no_internal_error(causes)


TARGETS = {
    "formula": fuzz_formula,
    "claim": fuzz_claim,
    "tex": lambda text: read_notes(text, ".tex"),
    "markdown": lambda text: read_notes(text, ".md"),
    "tex-document": lambda text: check_notes(text, ".tex"),
    "markdown-document": lambda text: check_notes(text, ".md"),
}
