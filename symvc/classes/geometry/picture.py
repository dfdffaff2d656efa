"""A picture of all labellings of a few points in the plane, with the impossible ones marked."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

lazy import matplotlib.figure
lazy from matplotlib.collections import PolyCollection

from symvc.classes.effort import TooLarge
from symvc.classes.geometry.base import GeometricClass
from symvc.classes.geometry.points import to_points
from symvc.classes.geometry.scene import CanvasPolygon, Scene
from symvc.errors import SymvcError
from symvc.files import write_atomically
from symvc.printing.exhibits import Figure
from symvc.printing.images import IMAGE_METADATA, create_figure, render_image

MAX_POINTS = 8
PANEL_INCHES, HEADING_INCHES, EDGE_INCHES = 1.0, 0.65, 0.1
MIN_INCHES = 6  # wide enough for the heading
POINT_COLOUR, REGION_COLOUR, BORDER_COLOUR = "#1F4E79", "#C6DDF0", "#A0A0A0"
ERROR_COLOUR, ERROR_BACKGROUND = "#B3261E", "#FDECEA"
TIKZ_COLOURS = frozendict(ink=POINT_COLOUR, region=REGION_COLOUR, alarm=ERROR_COLOUR, ground=ERROR_BACKGROUND)


class Picture:
    """A panel for each labelling. It shows a classifier that gives the labelling, or the points that forbid it."""

    def __init__(self, family: GeometricClass, points: Iterable[Any]) -> None:
        if family.dimension != 2:
            raise SymvcError(f"a picture needs a class in the plane, and {family.name} are in R^{family.dimension}")
        exact_points = to_points(points, 2)
        if len(exact_points) > MAX_POINTS:
            raise TooLarge(f"a picture shows the labellings of up to {MAX_POINTS} points, not {len(exact_points)}")
        self.decisions = family.decide_all(exact_points)
        possible = sum(decision.possible for decision in self.decisions)
        self.title = f"{family.name[:1].upper()}{family.name[1:]}: {possible} of {len(self.decisions)} labellings"
        self._scene = Scene(self.decisions)

    def save(self, path: str | PathLike[str], sources: Iterable[Path] = (), *, force: bool = False) -> None:
        """Save as PNG, PDF or SVG, according to the suffix of `path`, which may not be one of `sources`."""
        file_format = Path(path).suffix.lower().removeprefix(".")
        if file_format not in IMAGE_METADATA:
            raise SymvcError(f"{path}: a picture's name ends in .png, .pdf or .svg")
        write_atomically(Path(path), render_image(self.plot(), file_format), sources, force=force)

    def figure(self, caption: str = "", name: str = "") -> Figure:
        """Return a figure exhibit."""
        caption = caption or f"{self.title}. Filled points are positive."
        tikz = "\n".join(self._iter_tikz_lines())
        return Figure(tikz, caption, name, svg=lambda: render_image(self.plot(), "svg").decode())

    def plot(self) -> matplotlib.figure.Figure:
        scene, panels = self._scene, self._scene.panels
        grid_width = scene.width * PANEL_INCHES + 2 * EDGE_INCHES
        grid_height = scene.height * PANEL_INCHES + 2 * EDGE_INCHES
        width, height, edge = max(grid_width, MIN_INCHES), grid_height + HEADING_INCHES, EDGE_INCHES / PANEL_INCHES
        plot = create_figure(figsize=(width, height), dpi=150)
        axes = plot.add_axes(((1 - grid_width / width) / 2, 0, grid_width / width, grid_height / height))
        axes.set(xlim=(-edge, scene.width + edge), ylim=(-edge, scene.height + edge))
        axes.set_axis_off()

        def draw_shapes(shapes: Iterable[CanvasPolygon], fill: str, line: str, weight: float) -> None:
            style = {"facecolors": fill, "edgecolors": line, "linewidths": weight, "joinstyle": "round"}
            axes.add_collection(PolyCollection(list(shapes), **style))  # type: ignore[arg-type]

        # A wide line keeps a segment visible, and leaves no seam between the strips of a raster.
        draw_shapes((part for panel in panels for part in panel.region), REGION_COLOUR, REGION_COLOUR, 1.5)
        draw_shapes((panel.border for panel in panels if panel.possible), "none", BORDER_COLOUR, 0.8)
        draw_shapes((panel.border for panel in panels if not panel.possible), ERROR_BACKGROUND, ERROR_COLOUR, 1.6)
        draw_shapes((hull for panel in panels for hull in panel.hulls), "none", ERROR_COLOUR, 0.9)
        for panel in panels:
            if not panel.possible:
                left, bottom = panel.border[0]
                axes.text(left + 0.5, bottom + 0.03, "impossible", ha="center", va="bottom", size=7, color=ERROR_COLOUR)
        negative, positive = [*panel.negative for panel in panels], [*panel.positive for panel in panels]
        # A positive marker is smaller, so that a repeated point shows both labels.
        for label, fill, size, positions in (("−1", "white", 52, negative), ("+1", POINT_COLOUR, 18, positive)):
            xs, ys = zip(*positions, strict=True)
            axes.scatter(xs, ys, s=size, c=fill, edgecolors=POINT_COLOUR, label=label, zorder=3)
        plot.suptitle(self.title, y=1 - EDGE_INCHES / height, parse_math=False)
        plot.legend(loc="center", bbox_to_anchor=(0.5, (grid_height + EDGE_INCHES) / height), ncols=2, frameon=False)
        return plot

    def _repr_png_(self) -> bytes:
        return render_image(self.plot(), "png")

    def _iter_tikz_lines(self) -> Iterator[str]:
        def format_path(shape: CanvasPolygon) -> str:
            return " -- ".join(f"({x:.3f},{y:.3f})" for x, y in shape) + " -- cycle;"

        yield r"\begin{tikzpicture}[x=1.45cm, y=1.45cm, line join=round]"
        for name, colour in TIKZ_COLOURS.items():
            yield rf"\definecolor{{{name}}}{{HTML}}{{{colour[1:]}}}"
        for panel in self._scene.panels:
            yield from (rf"\filldraw[region, line width=1.2pt] {format_path(part)}" for part in panel.region)
            yield rf"\draw[{'gray' if panel.possible else 'alarm, thick, fill=ground'}] {format_path(panel.border)}"
            yield from (rf"\draw[alarm] {format_path(hull)}" for hull in panel.hulls)
            for fill, radius, positions in (("white", 2.5, panel.negative), ("ink", 1.5, panel.positive)):
                for x, y in positions:
                    yield rf"\draw[ink, fill={fill}] ({x:.3f},{y:.3f}) circle[radius={radius}pt];"
            if not panel.possible:
                left, bottom = panel.border[0]
                yield rf"\node[alarm, font=\tiny] at ({left + 0.5:.3f},{bottom + 0.07:.3f}) {{impossible}};"
        yield r"\end{tikzpicture}"
