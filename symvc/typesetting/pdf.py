"""Compile LaTeX with the installed pdflatex, in a temporary directory and without shell escape."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from symvc.errors import SymvcError

INSTALL_ADVICE = (
    "on Debian or Ubuntu: apt install texlive-latex-base texlive-latex-recommended texlive-pictures lmodern"
)
PASS_TIMEOUT_SECONDS = 300
MAX_PASSES = 4
OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-jobname=notes")
# A PDF with no date, identifier or path has the same bytes each time.
ENTRY_COMMANDS = r"\pdftrailerid{}\pdfinfoomitdate=1\pdfsuppressptexinfo=-1\input{notes.tex}"


class CompiledPdf(NamedTuple):
    pdf: bytes
    log: str


def find_pdflatex() -> str:
    program = shutil.which("pdflatex")
    if program is None:
        raise SymvcError(f"a PDF needs pdflatex, which is not installed ({INSTALL_ADVICE}); or write a .tex file")
    return program


def compile_latex(latex: str, search_directories: Iterable[Path] = ()) -> CompiledPdf:
    """Compile `latex`. `search_directories` are searched for the packages and files that user macros load."""
    program = find_pdflatex()
    directories = [str(directory.resolve()) for directory in search_directories]
    search_path = os.pathsep.join([".", *directories, os.environ.get("TEXINPUTS", "")])
    environment = {**os.environ, "TEXINPUTS": search_path, "max_print_line": "1000"}
    command = [program, *OPTIONS, ENTRY_COMMANDS]
    with TemporaryDirectory(prefix="symvc-") as directory:
        Path(directory, "notes.tex").write_text(latex, encoding="utf-8")
        for pass_number in range(1, MAX_PASSES + 1):
            log = _run_pdflatex(command, directory, environment)
            if pass_number > 1 and not re.search(r"Rerun to get|Label\(s\) may have changed", log):
                break
        return CompiledPdf(Path(directory, "notes.pdf").read_bytes(), log)


def _run_pdflatex(command: list[str], directory: str, environment: dict[str, str]) -> str:
    try:
        process = subprocess.run(
            command,
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PASS_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SymvcError(f"pdflatex did not finish in {PASS_TIMEOUT_SECONDS} s; a macro may loop") from None
    log = process.stdout.decode(errors="replace")
    if process.returncode or not Path(directory, "notes.pdf").exists():
        raise SymvcError(_extract_error_message(log))
    return log


def _extract_error_message(log: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", log):
        return f"pdflatex cannot find {missing[1]} ({INSTALL_ADVICE})"
    error, line_match = re.search(r"^! ?(.+)", log, re.MULTILINE), re.search(r"^l\.(\d+) (.*)", log, re.MULTILINE)
    location = f" at line {line_match[1]} of the LaTeX, after '{line_match[2].strip()}'" if line_match else ""
    return f"pdflatex failed{location}: {error[1] if error else 'it wrote no PDF'}"
