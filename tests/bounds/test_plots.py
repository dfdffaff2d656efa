import shutil
import subprocess

import pytest

import symvc


@pytest.fixture(scope="module")
def plot():
    return symvc.plot("vc-sauer", "vc-rademacher", "exp(-m*eps**2) + exp(-m*eps)", d=10, delta=0.05, points=12)


def test_each_point_is_the_bounds_value(plot):
    for line in plot.lines:
        for m, value in line.points[::4]:
            exact = symvc.bound(line.name, d=10, m=m, delta=0.05).eps
            assert value.lo <= exact.lo <= exact.hi <= value.hi


def test_a_curve_starts_where_its_conditions_hold(plot):
    assert plot.lines[0].points[0][0] < 10 <= plot.lines[1].points[0][0]


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_image_file_is_written(plot, tmp_path, kind, start):
    plot.save(tmp_path / f"plot.{kind}")
    assert (tmp_path / f"plot.{kind}").read_bytes().startswith(start)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pgfplots_and_booktabs_compile(plot, tmp_path):
    tiny = symvc.plot("hoeffding", eps=0.5, m=(1, 10**9), points=12)
    body = plot.pgfplots() + tiny.pgfplots() + symvc.table("hoeffding", m=10**6, eps=0.5).latex()
    source = r"\documentclass{article}\usepackage{pgfplots,booktabs}\begin{document}" + body + r"\end{document}"
    (tmp_path / "plot.tex").write_text(source)
    subprocess.run(["pdflatex", "-interaction=batchmode", "plot.tex"], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"delta": 0.1, "m": (10, 1)}, "in order"), ({"delta": 0.1, "m": 5}, "first and the last"), ({}, "give delta")],
)
def test_bad_input_names_its_cause(values, cause):
    with pytest.raises(symvc.SymvcError, match=cause):
        symvc.plot("hoeffding", **values)
