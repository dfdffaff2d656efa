"""Create and render Matplotlib figures. Matplotlib is an optional dependency."""

import io
from typing import Any

lazy import matplotlib.figure

from symvc.errors import SymvcError

# Without a date in its metadata, the same figure always renders to the same bytes.
IMAGE_METADATA = frozendict(png={}, pdf={"CreationDate": None}, svg={"Date": None})


def create_figure(**options: Any) -> matplotlib.figure.Figure:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise SymvcError("a picture needs matplotlib: pip install matplotlib") from None
    return Figure(**options)


def render_image(figure: matplotlib.figure.Figure, file_format: str) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "symvc"}):
        figure.savefig(buffer, format=file_format, dpi=150, metadata=IMAGE_METADATA.get(file_format))
    return buffer.getvalue()
