import pytest
from sympy import Sum, symbols

from symvc.printing.latex import Notation, to_latex
from symvc.printing.text import to_text
from symvc.probability import Distribution, Event, Expect, FunctionClass, Prob, RandomVariable, Signs, Some, Sup, Var

m, i = symbols("m i", integer=True)
D = Distribution("D")
S, z, sigma = D.sample("S", m), D.point("z"), Signs("sigma", m)
H = FunctionClass("H", D, values=(-1, 1))
h = H.member("h")
X, Y = RandomVariable("X"), RandomVariable("Y", independent=True)


@pytest.mark.parametrize(
    ("quantity", "latex", "text"),
    [
        (Expect(h(z)), r"\mathbb{E}_{z \sim D}[h(z)]", "Expect(h(z), over=z)"),
        (h(S.ghost()[i]), "h(z_i')", "h(S'[i])"),
        (
            Expect(Sup(h, Sum(sigma[i], (i, 1, m)))),
            r"\mathbb{E}_{\sigma}\left[\sup_{h \in H} \sum_{i=1}^m \sigma_i\right]",
            "Expect(Sup(h, Sum(sigma[i], (i, 1, m))), over=sigma)",
        ),
        (
            Prob(Some(h, h(S[1]) > 0)),
            r"\mathbb{P}_S(\exists h \in H : h(z_1) > 0)",
            "Prob(Some(h, h(S[1]) > 0), over=S)",
        ),
        (Var(X.copies(m)[i]), r"\operatorname{Var}(X_i)", "Var(X[i])"),
        (Expect(X * Y, over=Y), r"\mathbb{E}_Y[X Y]", "Expect(X*Y, over=Y)"),
        (Prob(Event("B"), given=Event("A")), r"\mathbb{P}(B \mid A)", "Prob(B, given=A)"),
        (H.growth(2 * m), r"\Pi_H(2m)", "H.growth(2*m)"),
        (H.vcdim, r"\operatorname{VCdim}(H)", "H.vcdim"),
        (H.learner("h")(S)(z), "h_S(z)", "h(S)(z)"),
    ],
)
def test_probability_uses_conventional_notation(quantity, latex, text):
    assert (to_latex(quantity.term), to_text(quantity.term)) == (latex, text)


def test_operator_symbols_can_be_overridden():
    notation = Notation({"growth": "m", "H": r"\mathcal{H}", "m": "N", "Prob": r"\Pr", "z": "x"})
    assert to_latex(H.growth(m).term, notation) == r"m_{\mathcal{H}}(N)"
    assert to_latex(Prob(h(S[1]) > 0).term, notation) == r"\Pr_S(h(x_1) > 0)"
