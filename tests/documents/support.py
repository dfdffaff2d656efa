"""Compact renderings of a document's segments, for comparison in tests."""

from pathlib import Path

from symvc.documents import read_document
from symvc.documents.segments import Begin, Break, Directive, End, Heading, Item, Maths, Words
from symvc.syntax.latex import detokenize


def render_formula(formula):
    """The source without spaces, or `?` if a token has a fault."""
    if any(token.fault for token in formula.tokens):
        return "?"
    return "".join(detokenize(formula.tokens).split())


def render_segment(segment):
    match segment:
        case Words(text):
            return text
        case Maths(displayed=True):
            return f" $${render_formula(segment)}$$ "
        case Maths():
            return f" ${render_formula(segment)}$ "
        case Break():
            return " "
        case Item():
            return " * "
        case Heading(level, title):
            return f" <h{level} {title}> "
        case Begin(kind, title):
            return f" <{kind.split()[0]}{': ' if title else ''}{title}> "
        case End(kind):
            return f" </{kind.split()[0]}> "
        case Directive(verb):
            return f" <symvc {verb}> "


def render_document(document):
    return " ".join("".join(map(render_segment, document.segments)).split())


def render_file(name):
    """The file must have no fault."""
    document = read_document(Path(name))
    assert document.faults == []
    return render_document(document)


def wrap_body(body, preamble="", document_class="article"):
    return f"\\documentclass{{{document_class}}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def list_steps(cli, *paths):
    """The file name, the line and the status of each reported step."""
    steps = cli("check", *paths, "--json", "--jobs", "1").json["steps"]
    return [(Path(step["file"]).name, step["line"], step["status"]) for step in steps]
