"""`python -m tests.syntax.latex.generate_distribution` rewrites distribution.txt from the installed TeX Live.

For each class and package, pdflatex tests every word of the files that it loads with \\ifcsname.
"""

import re
import subprocess
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

from symvc.syntax.latex.expansion.distribution import DATA_PATH, ENGINE_COMMAND

CLASSES = "minimal article report book amsart beamer"
PACKAGES = """
    amsmath amssymb amsfonts amsthm mathtools empheq bm latexsym graphicx color xcolor hyperref url geometry natbib
    etoolbox ifthen xparse xspace booktabs array verbatim inputenc fontenc lmodern microtype fancyhdr listings float
    setspace multicol calc caption subcaption enumerate
"""
KERNEL_FILES = ("latex.ltx", "fontmath.ltx", "fonttext.ltx", "ot1enc.def")


def run_command(*arguments, directory=None):
    return subprocess.run(arguments, cwd=directory, capture_output=True, text=True, errors="replace").stdout


def find_defined_names(preamble, kernel_paths):
    with TemporaryDirectory() as directory:
        source = Path(directory, "probe.tex")
        source.write_text(preamble + r"\begin{document}\end{document}")
        run_command("pdflatex", "-recorder", "-interaction=batchmode", source.name, directory=directory)
        loaded = re.findall(r"INPUT (/.*\.(?:sty|cls|clo|def|tex))$", source.with_suffix(".fls").read_text(), re.M)
        words = set()
        for path in {*loaded, *kernel_paths}:
            words.update(re.findall("[A-Za-z]+", Path(path).read_text("latin-1")))
        tests = [rf"\ifcsname {word}\endcsname\typeout{{DEFINED {word}}}\fi" for word in sorted(words)]
        source.write_text("\n".join([preamble, r"\begin{document}", *tests, r"\end{document}"]))
        output = run_command("pdflatex", "-interaction=nonstopmode", source.name, directory=directory)
    return {name for name in re.findall(r"^DEFINED (\w+)$", output, re.M) if not ENGINE_COMMAND.match(name)}


def main():
    kernel_paths = run_command("kpsewhich", *KERNEL_FILES).split()
    preambles = {f"{name}.cls": rf"\documentclass{{{name}}}" for name in CLASSES.split()}
    preambles |= {f"{name}.sty": rf"\documentclass{{article}}\usepackage{{{name}}}" for name in PACKAGES.split()}
    names = {file_name: find_defined_names(preamble, kernel_paths) for file_name, preamble in preambles.items()}
    kernel = names.pop("minimal.cls")
    sections = {"kernel": kernel}
    for file_name, defined in names.items():
        sections[file_name] = defined - (kernel if file_name.endswith(".cls") else names["article.cls"])
    paragraphs = [textwrap.fill(" ".join([f"{key}:", *sorted(defined)]), 120) for key, defined in sections.items()]
    DATA_PATH.write_text("\n\n".join(paragraphs) + "\n")


if __name__ == "__main__":
    main()
