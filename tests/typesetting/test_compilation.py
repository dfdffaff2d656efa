"""Compile the exported notes with TeX."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from symvc import Figure, Table, calc, check, cited, derivation, export
from symvc.derivations.model import DerivationModule, IncludedContent, SourceLocation
from symvc.printing.escaping import escape_latex, to_ascii_math
from symvc.printing.latex import to_latex
from symvc.typesetting.metrics import measure_formula
from symvc.typesetting.pdf import compile_latex
from tests.syntax.latex.test_round_trip import generate_term

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")

LOG_WARNING_PATTERN = re.compile(
    r"^(?:Overfull|Missing character|.*Warning.*(?:undefined|multiply defined|Rerun)).*", re.MULTILINE
)
SPECIAL_CHARACTERS = "% & _ # { } ~ ^ \\"
DOCUMENT_TEMPLATE = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,amsmath,amssymb}"
DOCUMENT_TEMPLATE += r"%s\begin{document}%s\end{document}"


def compile_without_warnings(latex):
    result = compile_latex(latex)
    assert LOG_WARNING_PATTERN.findall(result.log) == []
    return result


def extract_pdf_text(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler")
    return subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()


@pytest.fixture(scope="module")
def oversized_report():
    """A report with oversized content, and with text that contains LaTeX special characters."""
    long_sum = " + ".join(f"{k}*x**{k}*log(1 + x**{k})" for k in range(2, 14))
    theorem = cited(
        "a_b",
        "x <= x",
        source=f"R. Erdős. {SPECIAL_CHARACTERS} https://example.org/{'long/' * 30}",
        where="Theorem 2, in the range that its proof needs, " * 2,
    )

    @derivation(given="x > 0", title=f"[{SPECIAL_CHARACTERS}]")
    def wide():
        chain = calc(long_sum).eq(f"{long_sum} + 0", why=f"why {SPECIAL_CHARACTERS}", using=[theorem])
        return chain.le(f"{long_sum} + sqrt({long_sum})/(1 + {long_sum})", why="a reason that goes on " * 12)

    @derivation(given="x > 0")
    def tall():
        chain = calc("x")
        for k in range(1, 30):
            chain.le(f"x + {k}/2", why=f"step {k}")
        return chain.le("x", why="slip")

    rows = [[SPECIAL_CHARACTERS, "word " * 30 if index == 0 else ""] for index in range(45)]
    contents = [
        f"## {'Title ' * 12}{SPECIAL_CHARACTERS} $x^2$\n\n"
        f"Rényi wrote {SPECIAL_CHARACTERS}. See `wide`, `rows` and `plot`. " + "More words. " * 300,
        r"$$\begin{align} a &= b \\ &= c \end{align}$$",
        Table(["[a]", "*"], rows, SPECIAL_CHARACTERS, "rows"),
        Figure(r"\begin{tikzpicture}\draw (0,0) rectangle (30,30);\end{tikzpicture}", "Too big", "plot"),
    ]
    report = check(wide, tall, digits=0, timeout=0.5)
    included = [IncludedContent(content, SourceLocation("", 0)) for content in contents]
    module = DerivationModule(Path("notes.py"), SPECIAL_CHARACTERS, "", (wide, tall, *included))
    return type(report)(report.derivations, modules=(module,), results=report.results)


@pytest.mark.parametrize("format", ["article", "beamer"])
def test_the_lectures_compile_with_no_overfull_box_and_no_undefined_reference(lectures, format):
    assert compile_without_warnings(export(lectures, format=format).text).pdf.startswith(b"%PDF")


@pytest.mark.parametrize("format", ["article", "beamer"])
def test_oversized_content_fits_and_text_is_escaped(oversized_report, format):
    text = "".join(extract_pdf_text(compile_without_warnings(export(oversized_report, format=format).text).pdf).split())
    sentence = f"Rényi wrote {SPECIAL_CHARACTERS}. See Lemma 2, Table 1 and Figure 1"
    for expected in (sentence, "Erdős", "step 29", "Step 30 is false"):
        assert expected.replace(" ", "") in text.replace("˜", "~").replace("ˆ", "^")


def test_reveal_adds_one_step_per_page():
    chain = derivation(lambda: calc("1").lt("2", why="first").lt("3", why="second").lt("4", why="third"))
    latex = export(chain, format="beamer", reveal=True).text
    assert re.findall(r"\\uncover<(\d)->\{\{\}<", latex) == ["2", "3"]
    assert "(3 pages" in compile_without_warnings(latex).log


@pytest.mark.parametrize(
    "preamble",
    ["", r"\usepackage{amsthm,xcolor,hyperref}\newtheorem{theorem}{Satz}\newtheorem{lemma}[theorem]{Hilfssatz}"],
)
def test_a_fragment_lists_its_packages_and_preserves_host_theorems(oversized_report, preamble):
    fragment = export(oversized_report, format="fragment").text
    required_preamble = "".join(re.findall(r"^%   (.+)", fragment, re.MULTILINE))
    other = export(derivation(lambda: "1 < 2"), format="fragment").text
    host_lemma = r"\begin{lemma}Mine.\end{lemma}" if preamble else ""
    document = DOCUMENT_TEMPLATE % (preamble + required_preamble, host_lemma + fragment + other + host_lemma)
    text = extract_pdf_text(compile_without_warnings(document).pdf)
    assert ("Hilfssatz 1" in text and "Hilfssatz 6" in text and "Lemma 5" in text) if preamble else "Lemma 4" in text


def test_a_pdf_is_reproducible_and_shell_escape_is_disabled(cli, save):
    save("a.py", 'from symvc import derivation\n@derivation\ndef one():\n    return "1 < 2"\n')
    save("notes.toml", r"macros = '\ifnum\pdfshellescape>0 \errmessage{shell escape is on}\fi'")
    assert cli("export", "a.py", "-o", "one.pdf").status == cli("export", "a.py", "-o", "two.pdf").status == 0
    assert Path("one.pdf").read_bytes() == Path("two.pdf").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["a.py", "notes.toml", "one.pdf", "two.pdf"]


def test_a_latex_error_is_reported_and_the_old_pdf_is_preserved(cli, save):
    save("a.py", 'from symvc import derivation\n@derivation(title=r"$\\oops$")\ndef one():\n    return "1 < 2"\n')
    save("notes.pdf", "old")
    result = cli("export", "a.py", "-o", "notes.pdf")
    assert (result.status, Path("notes.pdf").read_text()) == (2, "old")
    assert "Undefined control sequence" in result.err and r"\oops" in result.err


def test_every_character_compiles():
    codes = (*range(1, 0x2800), *range(0x1D400, 0x1D800))
    characters = [character for character in map(chr, codes) if "[U" not in escape_latex(character)]
    lines = (f"{escape_latex(c)} $x{'' if c.isascii() else to_ascii_math(c)}$" for c in characters)
    compile_without_warnings(DOCUMENT_TEMPLATE % ("", "\n\n".join(lines)))
    assert len(characters) > 1000


def test_widths_are_estimated_closely():
    generator = random.Random(0)
    formulas = [to_latex(generate_term(generator, 4)) for _ in range(200)]
    boxes = "\n".join(rf"\setbox0\hbox{{$\displaystyle {formula}$}}\typeout{{width=\the\wd0}}" for formula in formulas)
    log = compile_without_warnings(DOCUMENT_TEMPLATE % ("", boxes + "x")).log
    widths = zip(formulas, map(float, re.findall(r"width=([\d.]+)pt", log)), strict=True)
    ratios = [measure_formula(formula).width * 10 / actual for formula, actual in widths if actual > 120]
    assert len(ratios) > 20 and 0.93 < min(ratios) and max(ratios) < 1.2
