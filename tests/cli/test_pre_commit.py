"""The commands of .pre-commit-hooks.yaml, run as pre-commit runs them."""

import re
from pathlib import Path

import pytest

HOOKS = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text("utf-8")
_, *ARGUMENTS = re.search("entry: (.*)", HOOKS)[1].split()
FILES = re.compile(re.search("files: (.*)", HOOKS)[1])


@pytest.mark.parametrize(
    ("text", "status"),
    [("No formula.", 0), ("", 0), ("$$ y := 2 $$", 0), ("$$ 1 < 2 $$", 0), ("It follows that\n$$ 2 < 1 $$", 1)],
)
def test_only_a_refuted_step_blocks_a_commit(cli, save, text, status):
    assert cli(*ARGUMENTS, save("README.md", text)).status == status


def test_unreadable_file_is_not_treated_as_empty(cli, save):
    assert cli(*ARGUMENTS, save("notes.tex", r"\input{missing} \[ y := 2 \]")).status == 2


def test_hook_pattern_excludes_python_files():
    assert [name for name in ("a.tex", "b.MD", "setup.py", "c.ipynb") if not FILES.search(name)] == ["setup.py"]
