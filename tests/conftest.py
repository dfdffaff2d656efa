import gc
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

import symvc
from tests.command_line import run_symvc

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(20_000, 10, 40)  # as the command line does


def pytest_collection_modifyitems(items):
    """Run the tests of the lectures first, so that one worker computes their report."""
    items.sort(key=lambda item: "lectures" not in item.fixturenames)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def lectures():
    """Return the report on proofs/, which is expensive to compute."""
    return symvc.check(Path(__file__).parent.parent / "proofs", suffixes=(".py",))


@pytest.fixture
def cli():
    return run_symvc


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Return a function that writes files into an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(dedent(text).lstrip("\n"), "utf-8")
        return name

    return write_file
