"""A short run of the document targets that needs no atheris."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.dictionaries import list_tokens
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("target", ["tex", "markdown", "tex-document", "markdown-document"])
@settings(max_examples=100)
@given(data=st.data())
def test_a_random_document_causes_no_internal_error(target, data):
    tokens = data.draw(st.lists(st.sampled_from(list_tokens(target)), min_size=10, max_size=60))
    TARGETS[target]("".join(tokens))
