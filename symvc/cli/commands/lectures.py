from pathlib import Path

import click

from symvc.cli import options
from symvc.cli.streams import print_lines
from symvc.errors import SymvcError
from symvc.files import write_atomically

_PACKAGE_DIRECTORY = Path(__file__).parents[2]
# A wheel includes the checkout's proofs/ inside the package.
_BUNDLED_LECTURES = _PACKAGE_DIRECTORY / "lectures"
LECTURES_DIRECTORY = _BUNDLED_LECTURES if _BUNDLED_LECTURES.is_dir() else _PACKAGE_DIRECTORY.parent / "proofs"


@click.command("lectures")
@click.argument("output_directory", metavar="[DIRECTORY]", default="proofs", type=click.Path(path_type=Path))
@options.force_option
def command(output_directory: Path, force: bool) -> int:
    """Copy the two worked lectures into a new directory.

    DIRECTORY is proofs unless another is named. Check them, export them, or start your own course from them.
    """
    if output_directory.exists() and not force:
        raise SymvcError(
            f"{output_directory}: already exists; name a new directory, or pass --force to replace the lectures in it"
        )
    paths = sorted(LECTURES_DIRECTORY.rglob("*"))
    sources = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    for source in sources:
        destination = output_directory / source.relative_to(LECTURES_DIRECTORY)
        destination.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(destination, source.read_bytes(), sources, force=force)
    print_lines([f"wrote {output_directory}; now try: symvc check {output_directory}"])
    return 0
