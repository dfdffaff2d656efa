"""`plot`: bounds against the sample size on logarithmic axes, with the vacuous region shaded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from symvc.bounds.bound import EPS, parse_exact_values
from symvc.bounds.catalogue import resolve_bounds
from symvc.bounds.certified.enclosure import Enclosure
from symvc.bounds.curves import BoundCurve
from symvc.bounds.guarantee import get_common_quantity, validate_parameter_names
from symvc.errors import SymvcError
from symvc.files import add_marker, require_replaceable, write_atomically
from symvc.kernel.terms import ONE, Term, make_number, make_term, make_variable
from symvc.printing.exhibits import Figure
from symvc.printing.images import create_figure, render_image
from symvc.printing.latex import escape_latex, to_latex

DEFAULT_POINT_COUNT, MAX_POINT_COUNT, MAX_SAMPLE_SIZE = 200, 100_000, 10**300
PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".tex")
# Okabe and Ito's colours, which colour-blind readers can tell apart; each has its own dashes for print.
COLOURS = ("0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "000000")
DASHES = (("-", "solid"), ("--", "dashed"), ("-.", "dashdotted"), (":", "dotted"))
TOP_EXPONENT, MIN_DELTA_EXPONENT = 1.0, -12.0  # limits of the y-axis, as powers of ten


def plot(
    *specs: object, m: Sequence[object] | None = None, points: int = DEFAULT_POINT_COUNT, **values: object
) -> Plot:
    """Plot bounds against the sample size.

    `m` is the first and the last sample size. By default the range extends until all the bounds are small.
    """
    bounds = resolve_bounds(specs)
    validate_parameter_names(bounds, values)
    curves = [BoundCurve.from_values(bound, values) for bound in bounds]
    quantity = get_common_quantity(curve.quantity for curve in curves)
    if not 2 <= points <= MAX_POINT_COUNT:
        raise SymvcError(f"a plot has from 2 to {MAX_POINT_COUNT:,} points")
    first, last = map(math.log10, _choose_default_range(curves) if m is None else _parse_range(m, values))
    sample_sizes = sorted({round(10 ** (first + (last - first) * step / (points - 1))) for step in range(points)})
    lines = []
    for curve in curves:
        pairs = zip(sample_sizes, curve.compute_values(sample_sizes), strict=True)
        positive = tuple((sample_size, value) for sample_size, value in pairs if value and value.low > 0)
        lines.append(PlotLine(curve.bound.name, positive))
    if not any(line.points for line in lines):
        raise SymvcError("no bound has a positive value at these sample sizes")
    settings = [
        make_term("eq", make_variable(name), value)
        for name, value in parse_exact_values(values).items()
        if any(bound.find_variable(name) is not None for bound in bounds)
    ]
    return Plot(tuple(lines), quantity, tuple(settings))


def _parse_range(endpoints: Sequence[object], values: dict[str, object]) -> tuple[int, int]:
    if isinstance(endpoints, list | tuple):
        exact = [parse_exact_values({**values, "m": endpoint})["m"] for endpoint in endpoints]
        if [term.op for term in exact] == ["num", "num"] and exact[0].data < exact[1].data <= MAX_SAMPLE_SIZE:
            return int(exact[0].data.p), int(exact[1].data.p)
    raise SymvcError("m is the first and the last sample size of the plot: two integers, in order, up to 1e300")


def _choose_default_range(curves: list[BoundCurve]) -> tuple[int, int]:
    """Return powers of ten, from an m at which all the bounds are vacuous to one at which all are small."""
    target_level = make_number(1, 30) if curves[0].quantity is EPS else make_number(1, 10**6)
    starts, ends = ([m for curve in curves if (m := curve.find_threshold(level))] for level in (ONE, target_level))
    first = min(10 ** int(math.log10(max(min(starts, default=1) // 3, 1))), MAX_SAMPLE_SIZE // 100)
    return first, min(max(10 ** math.ceil(math.log10(max(ends, default=10**6))), 100 * first), MAX_SAMPLE_SIZE)


@dataclass(frozen=True)
class PlotLine:
    name: str
    points: tuple[tuple[int, Enclosure], ...]

    def clamp_points(self, min_exponent: float, max_exponent: float) -> list[tuple[float, float]]:
        """Return the points as floats. Values far outside the y-axis range are clamped, so that floats hold them."""
        exponents = ((m, math.log10(value.nearest) + value.exponent) for m, value in self.points)
        return [(float(m), 10 ** min(max(exponent, min_exponent - 6), max_exponent + 6)) for m, exponent in exponents]


@dataclass(frozen=True, repr=False)
class Plot:
    lines: tuple[PlotLine, ...]
    quantity: Term
    settings: tuple[Term, ...]

    def _compute_axis_limits(self) -> tuple[float, float, float, float]:
        """Return the least and the greatest m, and the decimal exponents of the y-axis limits."""
        sample_sizes = [sample_size for line in self.lines for sample_size, _ in line.points]
        exponents = [math.log10(value.nearest) + value.exponent for line in self.lines for _, value in line.points]
        min_exponent = max(min(*exponents, -0.5) - 0.1, -290 if self.quantity is EPS else MIN_DELTA_EXPONENT)
        return float(min(sample_sizes)), float(max(sample_sizes)), min_exponent, max(TOP_EXPONENT, -min_exponent / 6)

    def _format_title(self) -> str:
        return ", ".join(f"${to_latex(setting, inline=True)}$" for setting in self.settings)

    def image(self, kind: str) -> bytes:
        """Render the plot deterministically. `kind` is "png", "pdf" or "svg"."""
        left, right, min_exponent, max_exponent = self._compute_axis_limits()
        canvas = create_figure(figsize=(7, 4.2), layout="constrained")
        axes = canvas.subplots()
        axes.set(xscale="log", yscale="log", ylim=(10**min_exponent, 10**max_exponent), title=self._format_title())
        axes.set(xlabel="sample size $m$", ylabel=f"${to_latex(self.quantity)}$", xlim=(left, max(right, left + 1)))
        handles = []
        for line, colour, (dashes, _) in zip(self.lines, cycle(COLOURS), cycle(DASHES)):
            xs, ys = zip(*line.clamp_points(min_exponent, max_exponent), strict=True) if line.points else ((), ())
            handles += axes.plot(xs, ys, dashes, color=f"#{colour}")
        handles.append(axes.axhspan(1, 10**max_exponent, color="0.88", zorder=0))  # type: ignore[arg-type]
        axes.grid(alpha=0.3)
        names = [*(line.name.replace("$", r"\$") for line in self.lines), "vacuous"]
        canvas.legend(handles, names, loc="outside lower center", ncols=_count_legend_columns(names), frameon=False)
        return render_image(canvas, kind)

    def pgfplots(self) -> str:
        """Return one tikzpicture, which needs the pgfplots package."""
        left, right, min_exponent, max_exponent = self._compute_axis_limits()
        names = [*(escape_latex(line.name) for line in self.lines), "vacuous"]
        options = [
            "width=11.5cm, height=6.5cm, grid=major, grid style={black!12}, axis on top",
            f"xmin={left:.6g}, xmax={max(right, left + 1):.6g}, "
            f"ymin={10**min_exponent:.6g}, ymax={10**max_exponent:.6g}",
            f"xlabel={{sample size $m$}}, ylabel={{${to_latex(self.quantity)}$}}, title={{{self._format_title()}}}",
            f"legend columns={_count_legend_columns(names)}, legend cell align=left",
            r"legend style={at={(0.5,-0.25)}, anchor=north, draw=none, font=\small, column sep=4pt}",
        ]
        lines = [r"\begin{tikzpicture}", r"\begin{loglogaxis}[", *(f"  {option}," for option in options), "]"]
        corners = f"(axis cs:{left:.6g},1) rectangle (axis cs:{right:.6g},{10**max_exponent:.6g})"
        lines.append(rf"\fill[black!12] {corners};")
        for line, name, colour, (_, dashes) in zip(self.lines, names, cycle(COLOURS), cycle(DASHES)):
            red, green, blue = bytes.fromhex(colour)
            style = f"thick, {dashes}, color={{rgb,255:red,{red};green,{green};blue,{blue}}}"
            coordinates = " ".join(f"({x:.6g},{y:.5g})" for x, y in line.clamp_points(min_exponent, max_exponent))
            if coordinates:
                lines += [rf"\addplot[{style}] coordinates {{{coordinates}}};", rf"\addlegendentry{{{name}}}"]
        lines += [r"\addlegendimage{area legend, draw=none, fill=black!12}", r"\addlegendentry{vacuous}"]
        return "\n".join([*lines, r"\end{loglogaxis}", r"\end{tikzpicture}", ""])

    def exhibit(self, caption: str = "", name: str = "") -> Figure:
        """Return a figure to pass to `include` in a derivation file."""
        return Figure(self.pgfplots(), caption, name, lambda: self.image("svg").decode())

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """With `force`, a .tex file is replaced even if symvc did not write it."""
        path = Path(path)
        require_plot_path(path, force)
        kind = path.suffix.lower().removeprefix(".")
        content = add_marker(self.pgfplots(), "latex") if kind == "tex" else self.image(kind)
        write_atomically(path, content, force=force)

    def _repr_png_(self) -> bytes:
        return self.image("png")

    def __repr__(self) -> str:
        return f"<plot of {self.quantity.name} against m: {', '.join(line.name for line in self.lines)}>"


def require_plot_path(path: Path, force: bool) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise SymvcError(f"{path}: a plot's file name ends in one of {', '.join(PLOT_SUFFIXES)}")
    require_replaceable(path, force=force)


def _count_legend_columns(names: list[str]) -> int:
    return max(1, min(4, 60 // max(map(len, names))))
