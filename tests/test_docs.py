"""The examples of the README and of docs/ run, and print what they show.

`python` blocks run in order, `pycon` blocks are doctests, and `console` blocks run `symvc`, `cat` and `echo $?`.
`...` stands for any text. Before a block, `<!-- file: NAME -->` saves it and `<!-- not run -->` skips it.
"""

import doctest
import glob
import re
import shlex
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.command_line import run_symvc

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def is_output_match(actual, expected):
    pattern = "*".join(glob.escape(" ".join(fragment.split())) for fragment in expected.split("..."))
    return fnmatchcase(" ".join(actual.split()), pattern)


class PageRunner:
    """Runs the examples of one page in order, in a shared namespace."""

    def __init__(self, page):
        self.page, self.namespace, self.exit_code = page, {"__name__": "__main__"}, None

    def run_examples(self):
        tokens = MarkdownIt().parse(self.page.read_text("utf-8"))
        for previous, block in zip([None, *tokens], tokens, strict=False):
            if block.type != "fence":
                continue
            comment = previous.content if previous and previous.type == "html_block" else ""
            if file_directive := re.match(r"<!-- file: (.+?) -->", comment):
                Path(file_directive[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(file_directive[1]).write_text(block.content, "utf-8")
            elif block.info in ("python", "pycon", "console") and not comment.startswith("<!-- not run"):
                getattr(self, f"run_{block.info}")(block.content, block.map[0] + 1)

    def run_python(self, source, line):
        exec(compile("\n" * line + source, self.page, "exec"), self.namespace)

    def run_pycon(self, source, line):
        examples = doctest.DocTestParser().get_doctest(source, {}, self.page.name, str(self.page), line)
        examples.globs, failure_messages = self.namespace, []
        if (
            doctest.DocTestRunner(optionflags=DOCTEST_FLAGS)
            .run(examples, out=failure_messages.append, clear_globs=False)
            .failed
        ):
            pytest.fail("".join(failure_messages), pytrace=False)

    def run_console(self, source, line):
        for session in re.split(r"^\$ ", source, flags=re.MULTILINE)[1:]:
            command, _, expected = session.replace("\\\n  ", " ").partition("\n")
            actual = self.run_command(shlex.split(command, comments=True))
            if actual is not None and not is_output_match(actual, expected):
                pytest.fail(f"{self.page}:{line}: $ {command}\nshown:\n{expected}\nprinted:\n{actual}", pytrace=False)

    def run_command(self, argv):
        match argv:
            case ["symvc", *arguments]:
                result = run_symvc(*arguments, merged=True)
                self.exit_code = result.status
                return result.out
            case ["cat", name]:
                return Path(name).read_text("utf-8")
            case ["echo", "$?"]:
                return f"{self.exit_code}\n"
        return None


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Change to a directory with only a copy of proofs/. Modules imported from it are unloaded afterwards."""
    shutil.copytree(ROOT / "proofs", tmp_path / "proofs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples(page, working_directory):
    PageRunner(page).run_examples()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_link_targets_exist(page):
    inlines = (child for token in MarkdownIt().parse(page.read_text("utf-8")) for child in token.children or ())
    urls = [str(inline.attrs.get("href") or inline.attrs.get("src") or "") for inline in inlines]
    files = [url.partition("#")[0] for url in urls if "://" not in url]
    assert [file for file in files if not (page.parent / file).exists()] == []


@pytest.mark.parametrize(
    "example",
    ["```pycon\n>>> 1 + 1\n3\n```", "```console\n$ symvc nonsense\nproved\n```", "```python\nassert 1 > 2\n```"],
    ids=["doctest", "command", "code"],
)
def test_a_wrong_example_fails(example, tmp_path):
    (page := tmp_path / "page.md").write_text(example)
    with pytest.raises((pytest.fail.Exception, AssertionError)):
        PageRunner(page).run_examples()
