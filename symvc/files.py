"""Writing output without ever leaving a file half written."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from symvc.errors import SymvcError


def write_atomically(path: Path, content: str | bytes, sources: Iterable[Path] = ()) -> None:
    """Replace `path` whole or not at all. It may not be one of the user's `sources`."""
    try:
        if path.exists() and any(path.samefile(source) for source in sources):
            raise SymvcError(f"{path}: this is an input file; choose another name for the output")
        target = path.resolve()
        if target.exists() and not target.is_file():
            raise SymvcError(f"{path}: cannot write: not a regular file")
        with TemporaryDirectory(dir=target.parent, prefix=".symvc-") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except OSError as error:
        raise SymvcError(f"{path}: cannot write: {error.strerror}") from None
