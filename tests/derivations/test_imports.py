"""In a directory, a Python file is executed only if its names resolve to symvc's constructors."""

from pathlib import Path

import pytest

from symvc.derivations.discovery import find_files

MODULES = {
    "preamble.py": "from symvc import derivation, cited as quoted",
    "indirect.py": "from preamble import *\nimport symvc as toolkit",
    "restricted.py": "from symvc import *\n__all__ = ['calc']",
    "extended.py": "from symvc import *\n__all__ = ['calc']\n__all__ += ['derivation']",
    "common/__init__.py": "from .core import lemma",
    "common/core.py": "import symvc\nlemma = symvc.derivation",
    "plain/tools.py": "from functools import partial\nimport symvc\nlemma = partial(symvc.derivation, given='x > 0')",
    "wrappers.py": "import symvc\ndef derivation(f):\n    return symvc.derivation(f, given='x > 0')",
    "costs.py": "def computation(size):\n    return size",
    "shadowing.py": "from symvc import *\ndef computation(size):\n    return size",
    "cycle_a.py": "from cycle_b import computation",
    "cycle_b.py": "from cycle_a import computation",
    "broken.py": "def computation(:",
}


def is_selected(save, source):
    for name, text in MODULES.items():
        save(f"course/{name}", text)
    return Path(save("course/main.py", source)) in find_files(["course"])


@pytest.mark.parametrize(
    "source",
    [
        "from preamble import derivation\n@derivation\ndef f(): ...",
        "from preamble import quoted\nquoted('a', 'x > 0', source='b')",
        "import preamble\n@preamble.derivation\ndef f(): ...",
        "from . import preamble as p\n@p.derivation\ndef f(): ...",
        "from .indirect import derivation\n@derivation\ndef f(): ...",
        "from course.indirect import *\n@toolkit.derivation\ndef f(): ...",
        "from extended import *\n@derivation\ndef f(): ...",
        "from common import lemma\n@lemma\ndef f(): ...",
        "import common.core\n@common.core.lemma\ndef f(): ...",
        "from plain.tools import lemma\n@lemma\ndef f(): ...",
        "from wrappers import derivation\n@derivation\ndef f(): ...",
        "from symvc.derivations.results import computation\n@computation(scope='all')\ndef f(): ...",
        "try:\n    from symvc import derivation\nexcept ImportError:\n    derivation = None\n@derivation\ndef f(): ...",
        "def build():\n    from symvc import derivation\n    derivation(f)\nbuild()",
        "def build():\n    derivation(f)\nfrom symvc import derivation\nbuild()",
        "from symvc import derivation\nderivation = derivation(f)",
        "import symvc\nlemma, other = symvc.derivation, 1\nresults = [lemma(f) for f in functions]",
        "import symvc\nclass Week:\n    @symvc.derivation\n    def f(): ...",
    ],
)
def test_a_constructor_is_resolved_through_local_modules(save, source):
    assert is_selected(save, source)


@pytest.mark.parametrize(
    "source",
    [
        "from costs import computation\ncomputation(3)",
        "from .costs import computation\ncomputation(3)",
        "from costs import *\ncomputation(3)",
        "from .missing import derivation\nderivation(3)",
        "from .................... import derivation\nderivation(3)",
        "from shadowing import computation\ncomputation(3)",
        "from restricted import *\nderivation(3)",
        "from cycle_a import computation\ncomputation(3)",
        "from broken import computation\ncomputation(3)",
        "from symvc import *\nfrom costs import computation\ncomputation(3)",
        "from symvc import *\ndef measure(computation):\n    return computation()",
        "from symvc.bounds import *\nderivation(3)",
        "from preamble import derivation\nprint(derivation.__doc__)",
        "import symvc, costs\ncosts.computation(symvc.check('.'))",
    ],
)
def test_a_name_that_does_not_come_from_symvc_selects_nothing(save, source):
    assert not is_selected(save, source)


@pytest.mark.parametrize("command", [["check"], ["export", "-o", "-"]], ids=["check", "export"])
def test_a_script_beside_a_derivation_is_not_executed(cli, save, command):
    save("course/costs.py", MODULES["costs.py"])
    save("course/train.py", "from costs import computation\nopen('results.csv', 'w').write(str(computation(3)))")
    save("course/lemma.py", "from symvc import derivation\n@derivation\ndef square():\n    return 'x**2 >= 0'")
    assert cli(*command, "course").status == 0
    assert not Path("results.csv").exists()
