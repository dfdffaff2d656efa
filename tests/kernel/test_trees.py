import pickle

import pytest

from symvc.kernel.terms import ONE, Term, make_term, make_variable
from symvc.kernel.trees import Tree, substitute


class LambdaTree(Tree):
    __slots__ = ()
    binders = frozenset({"lambda"})


def test_each_language_interns_its_own_nodes():
    x = LambdaTree.make_variable("x")
    assert x is LambdaTree.make_variable("x")
    assert x is not make_variable("x")
    assert (x + 1).key == (make_variable("x") + 1).key
    assert pickle.loads(pickle.dumps(x / 2 + 1)) is x / 2 + 1


def test_languages_cannot_be_mixed():
    with pytest.raises(TypeError, match="expected a Term"):
        make_term("exp", LambdaTree.make_variable("x"))
    with pytest.raises(TypeError, match="expected a LambdaTree"):
        LambdaTree.make("exp", ONE)


def test_a_tree_is_immutable():
    with pytest.raises(AttributeError):
        ONE.op = "mul"
    with pytest.raises(AttributeError):
        del ONE.args
    with pytest.raises(TypeError):
        Term()


def test_substitution_respects_the_binders_of_the_language():
    x, y, renamed = map(LambdaTree.make_variable, ("x", "y", "x'"))
    function = LambdaTree.make("lambda", x, x + y)
    assert function.free == {y}
    assert substitute(function, {y: x, x: y}) is LambdaTree.make("lambda", renamed, renamed + x)
