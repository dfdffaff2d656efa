import pytest

import symvc


@pytest.fixture
def steps_of(save):
    def check(text, name="notes.tex", timeout=4, **options):
        return symvc.check(save(name, text), timeout=timeout, **options).steps

    return check


@pytest.fixture
def statuses(steps_of):
    return lambda text, **options: " ".join(step.status for step in steps_of(text, **options))
