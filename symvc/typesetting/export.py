"""`symvc.export`: check derivations, and write them as an article, slides, a fragment or Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from symvc.checking.dispatch import check
from symvc.derivations.model import Derivation
from symvc.derivations.report import Report
from symvc.derivations.runner import ProgressCallback
from symvc.errors import SymvcError
from symvc.files import MARKDOWN_SUFFIXES, add_marker, get_suffixes, require_replaceable, write_atomically
from symvc.printing.exhibits import Figure
from symvc.typesetting.article import render_article, render_fragment
from symvc.typesetting.beamer import render_slides
from symvc.typesetting.builder import DocumentBuilder
from symvc.typesetting.markdown import MarkdownWriter
from symvc.typesetting.model import NotesDocument, NumberedLabel
from symvc.typesetting.pdf import compile_latex, find_pdflatex
from symvc.typesetting.settings import ExportSettings, find_settings, read_settings

LATEX_WRITERS = frozendict(article=render_article, beamer=render_slides, fragment=render_fragment)
FORMATS = (*LATEX_WRITERS, "markdown")

type ExportSource = str | PathLike[str] | Derivation | Report


@dataclass(frozen=True)
class ExportResult:
    text: str = field(repr=False)  # the LaTeX or the Markdown
    report: Report


def export(
    sources: ExportSource | Iterable[ExportSource],
    output: str | PathLike[str] | None = None,
    format: str | None = None,
    *,
    settings: str | PathLike[str] | None = None,
    timeout: float = 10,
    jobs: int | None = 1,
    progress: ProgressCallback | None = None,
    force: bool = False,
    **overrides: Any,
) -> ExportResult:
    """Check and typeset `.py` files, directories or derivations, or typeset the report of an earlier check.

    `output`, if given, is written; a `.pdf` output is compiled. `overrides` take precedence over the settings file, as
    in `marks=False`. Failed steps are marked, not raised: see `.report.exit_code()`. With `force`, `output` and its
    figures may replace files that symvc did not write.
    """
    source_list = [sources] if isinstance(sources, str | PathLike | Derivation | Report) else list(sources)
    output_path = None if output is None else Path(output)
    format = _choose_format(format, output_path)
    if output_path:
        _require_writable(output_path, format)
    reports = [source for source in source_list if isinstance(source, Report)]
    if reports and len(source_list) > 1:
        raise SymvcError("export takes one report, or files and derivations to check")
    paths = [Path(source) for source in source_list if isinstance(source, str | PathLike)]
    paths += [module.path for report in reports for module in report.modules]
    settings_file = find_settings(paths) if settings is None else Path(settings)
    effective_settings = read_settings(settings_file, overrides)
    settings_files = [settings_file] if settings_file else []
    if output_path:
        require_replaceable(output_path, [*paths, *settings_files], force=force)
    if reports:
        report = reports[0]
    else:
        unchecked = [source for source in source_list if not isinstance(source, Report)]
        # Ignore the .tex and .md files in a directory, such as an earlier export.
        report = check(unchecked, timeout=timeout, jobs=jobs, progress=progress, suffixes=(".py",))
    inputs = [module.path for module in report.modules] + settings_files
    return ExportResult(_write_output(report, effective_settings, format, output_path, inputs, force), report)


def _choose_format(format: str | None, output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    format = format or ("markdown" if suffix in MARKDOWN_SUFFIXES else "article")
    if format not in FORMATS:
        raise SymvcError(f"the format is one of {', '.join(FORMATS)}; not {format!r}")
    return format


def _require_writable(output: Path, format: str) -> None:
    """Validate `output` and `format` before the check starts, since the check can be slow."""
    suffix = output.suffix.lower()
    if source_suffix := min(get_suffixes(output) & {".py", ".ipynb", ".toml"}, default=None):
        raise SymvcError(f"{output}: the output is a .tex, .pdf or .md file, and never replaces a {source_suffix} file")
    if suffix == ".pdf" and format in ("fragment", "markdown"):
        raise SymvcError(f"{output}: only an article or slides compile to PDF, not the {format} format")
    if not output.parent.is_dir():
        raise SymvcError(f"{output}: cannot write: there is no directory {output.parent}")
    if suffix == ".pdf":
        find_pdflatex()


def _write_output(
    report: Report, settings: ExportSettings, format: str, output: Path | None, inputs: Sequence[Path], force: bool
) -> str:
    document = DocumentBuilder(report, settings).build_document()
    if not document.blocks:
        raise SymvcError("there is nothing to export: no derivation was found")
    figures = _render_figures(document, output) if output and format == "markdown" else []
    if format == "markdown":
        image_urls = {figure.label: quote(figure.path.name) for figure in figures}
        text = add_marker(MarkdownWriter(document, image_urls).render_document(), "html")
    else:
        text = add_marker(LATEX_WRITERS[format](document), "latex")
    if output is None:
        return text
    for figure in figures:  # all are checked before any file is written
        require_replaceable(figure.path, inputs, force=force, protected_suffixes=get_suffixes(figure.path))
    for figure in figures:
        write_atomically(figure.path, figure.svg, inputs, force=force)
    directories = dict.fromkeys(path.parent for path in inputs)
    content = compile_latex(text, directories).pdf if output.suffix.lower() == ".pdf" else text
    write_atomically(output, content, inputs, force=force)
    return text


class _FigureFile(NamedTuple):
    label: NumberedLabel
    path: Path
    svg: str


def _render_figures(document: NotesDocument, output: Path) -> list[_FigureFile]:
    """Render each figure to SVG. Its path is NOTES-NAME.svg, in the directory of `output`."""
    figures = []
    for exhibit in document.iter_floats():
        if isinstance(exhibit.content, Figure) and exhibit.content.svg:
            try:
                svg = exhibit.content.svg()
            except SymvcError:  # matplotlib is optional; the caption says that the figure is missing
                continue
            path = output.with_name(f"{output.stem}-{exhibit.label.anchor}.svg")
            figures.append(_FigureFile(exhibit.label, path, add_marker(svg, "html")))
    return figures
