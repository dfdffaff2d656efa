"""What a TeX distribution supplies: the commands of the kernel and of common packages, and files to \\input."""

import re
from functools import cache
from pathlib import Path

DATA_PATH = Path(__file__).with_name("distribution.txt")

# Whether these are defined depends on the engine, or they are internals that distribution.txt omits.
ENGINE_COMMAND = re.compile(r"pdf|pgf|XeTeX|luatex|directlua|Umath|Uchar|HCode|kanjiskip")
INPUT_FILE = re.compile(
    r"(glyphtounicode(-cmr)?|xy|xypic|xyall|xyv2|epsf|psfig|amssym|mssymb|(pre|post)?pictex(wd)?|binhex|supp-pdf|random"
    r"|insbox|insdljs|miniltx|eplain|texdraw|diagxy|Qcircuit|qcircuit|ulem|cyracc|colordvi|rotate|pdfcolor|pdftexcmds"
    r"|pstricks(-add)?|pst-[\w-]+|tikz|pgf(core|plots|math|keys|for)?|xkeyval|keyval|xstring|listofitems|dvipsnam"
    r"|chemfig|arrayjob|multido|tracklang|ot1tt|t1enc|null|kvmacros|bussproofs|amstex|plain|fontch|unicode-data)(\.tex)?"
    r"|[\w.-]+\.(code\.tex|sty|cls|clo|def|fd|ldf|dfu)"
)


@cache
def load_command_names() -> dict[str, frozenset[str]]:
    """Map "kernel", and the file name of each listed class and package, to the commands that it defines."""
    sections = (paragraph.partition(":") for paragraph in DATA_PATH.read_text("ascii").split("\n\n"))
    return {key: frozenset(f"\\{name}" for name in names.split()) for key, _, names in sections}


def is_kernel_command(name: str) -> bool:
    return name in load_command_names()["kernel"]


def is_distribution_file(name: str) -> bool:
    return INPUT_FILE.fullmatch(name) is not None
