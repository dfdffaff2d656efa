"""Every name that release 0.1.0 documents still exists. The examples in docs/ test what the names do."""

from dataclasses import fields, is_dataclass
from pkgutil import resolve_name

import pytest

from tests.command_line import run_symvc

EXPORTED_NAMES = {
    "symvc": """prove check export parse_latex solve bound Bound compare minimize maximize order plot table derivation
        calc define cited slip computation include Table Figure ForAll Indicator Status Verdict SymvcError ParseError
        ContradictoryHypotheses""",
    "symvc.probability": """Distribution Event Every Expect FunctionClass Indicator Inf Prob RandomVariable Sign Signs
        Some SumOver Sup Var fixed independent_variables max_growth named with_probability""",
    "symvc.classes": """Bounds Classifier ConvexSets Decision FeatureClass FiniteClass GeometricClass HalfSpace
        HalfSpaces Intervals Obstruction Picture PositiveRays Radon Rectangles Rule Shattering Split Summary TooLarge
        TwoLayers basis_points exponential_bound find_dependence massart_bound read_csv read_points_csv sauer_bound""",
    "symvc.theory": """chebyshev chernoff ghost_sample_lemma hoeffding hoeffding_lemma hoeffding_sum
        hoeffding_two_sample hoeffding_two_sided markov massart mcdiarmid symmetrisation""",
}
MEMBER_NAMES = {
    "symvc.errors": "SymvcError ParseError ContradictoryHypotheses OutsideConditions InternalError",
    "symvc.theory.cited": """mcdiarmid realizable_lower_bound agnostic_lower_bound shattering growth_at_most sauer_base
        sauer_split""",
    "symvc:Verdict": "status counterexample explain hints cites _repr_markdown_",
    "symvc.derivations.chain:CalcChain": "eq le lt ge gt iff implies",
    "symvc.derivations.report:Report": "steps derivations slips computations summary exit_code _repr_markdown_",
    "symvc.derivations.report:DerivationReport": "steps slips cites status _repr_markdown_",
    "symvc.derivations.report:StepReport": "file line status claim counterexample hints cites uses numeric verdict",
    "symvc.probability:FunctionClass": "member",
    "symvc.syntax.probability.random_variables:Sample": "ghost replacing",
    "symvc.classes:FiniteClass": "vc_dimension growth_function rademacher summary",
}
COMMAND_OPTIONS = {
    "prove": "given int timeout digits explain latex json",
    "check": "given int timeout digits jobs strict all explain json github html watch allow-empty",
    "export": "output format settings title marks no-marks expand no-expand reveal no-reveal timeout jobs",
    "solve": "for given int digits timeout explain json",
    "optimize": "for max given int digits timeout json",
    "order": "for against given int timeout json",
    "bound": "d m eps delta given int digits timeout json",
    "compare": "d m eps delta timeout json",
    "table": "d m eps delta paired format output digits timeout",
    "plot": "d m eps delta output points",
    "vc": "split class intervals labels picture header no-header row-names no-row-names effort seed json",
    "lectures": "help",
}


@pytest.mark.parametrize("module", EXPORTED_NAMES)
def test_star_import_provides_the_released_names(module):
    namespace = {}
    exec(f"from {module} import *", namespace)
    assert set(EXPORTED_NAMES[module].split()) <= set(namespace)


@pytest.mark.parametrize("path", MEMBER_NAMES)
def test_released_members_exist(path):
    owner = resolve_name(path)
    field_names = [field.name for field in fields(owner)] if is_dataclass(owner) else []
    assert [name for name in MEMBER_NAMES[path].split() if name not in field_names and not hasattr(owner, name)] == []


@pytest.mark.parametrize("command", COMMAND_OPTIONS)
def test_released_options_exist(command):
    words = run_symvc(command, "--help").out.split()
    assert [option for option in COMMAND_OPTIONS[command].split() if f"--{option}" not in words] == []
