"""The commands and characters that the parser supports. Any other one is a syntax error."""

import unicodedata
from enum import Enum, auto


class AtomKind(Enum):
    NUMBER = auto()
    NAME = auto()
    CONSTANT = auto()  # text: the operator of a leaf
    FUNCTION = auto()  # \log
    BIG_OPERATOR = auto()  # \sum, \sup
    CONSTRUCT = auto()  # \frac, \sqrt, \binom
    GROUP = auto()  # {...}
    FENCE = auto()  # text: both of its delimiters
    TABLE = auto()  # cases, arrays and matrices
    TEXT = auto()
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()  # may open, close or separate
    PLUS = auto()
    TIMES = auto()
    POSTFIX = auto()
    SET_OPERATOR = auto()
    OVER = auto()  # \over, \choose
    RELATION = auto()
    LOGIC = auto()
    ARROW = auto()
    QUANTIFIER = auto()
    MID = auto()
    COMMA = auto()
    PERIOD = auto()
    GAP = auto()  # text: &, \\ or \quad
    ANNOTATION = auto()  # \tag, \label, \intertext
    ERROR = auto()  # text: why it cannot be read

    __hash__ = object.__hash__  # Enum's own is slow, and kinds are looked up in sets all the time


def make_word_set(spellings: str) -> frozenset[str]:
    return frozenset(spellings.split())


def _make_table(kind: AtomKind, **meanings: str) -> dict[str, tuple[AtomKind, str]]:
    return {spelling: (kind, meaning) for meaning, spellings in meanings.items() for spelling in spellings.split()}


def _make_tex_table(kind: AtomKind, **meanings: str) -> dict[str, tuple[AtomKind, str]]:
    return _make_table(kind, **{f"tex.{meaning}": spellings for meaning, spellings in meanings.items()})


def _make_sign_table(kind: AtomKind, *signs: str) -> dict[str, tuple[AtomKind, str]]:
    """Build a symbol table. Each string in `signs` lists the spellings of one sign, the canonical one first."""
    return _make_table(kind, **{spellings.split()[0]: spellings for spellings in signs})


def _make_greek_table() -> dict[str, tuple[AtomKind, str]]:
    letters: dict[str, tuple[AtomKind, str]] = {}
    for character in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ":
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        name = name.title() if character.isupper() else name.lower()
        letters |= dict.fromkeys((character, f"\\{name}", f"\\up{name}"), (AtomKind.NAME, name))
    return letters


# `calculus.py` reads these signs in a derivative or under a limit. Anywhere else, the text is the error message.
PARTIAL_SIGN = "cannot read a derivative"
DOWN_ARROW, UP_ARROW = (f"{direction} arrow is read only under a limit" for direction in ("a down", "an up"))
OPAQUE_FUNCTIONS = "sin cos tan cot sec csc arcsin arccos arctan coth det dim ker deg gcd sign sgn tr Cov"
FUNCTIONS = {name: name for name in f"exp log lg cosh sinh tanh erf arg {OPAQUE_FUNCTIONS}".split()} | {"ln": "log"}
FUNCTIONS |= dict.fromkeys(("Tr", "trace", "Trace"), "tr")
WORD_FUNCTIONS = {"abs": "abs", "floor": "floor", "ceil": "ceiling", "sqrt": "sqrt"}  # as words, not commands
NAMED_BIG_OPERATORS = {
    name: name for name in ("sup", "inf", "max", "min", "argmax", "argmin", "lim", "limsup", "liminf")
}

SYMBOLS: dict[str, tuple[AtomKind, str]] = {
    **_make_greek_table(),
    **{f"\\{word}": (AtomKind.FUNCTION, name) for word, name in FUNCTIONS.items()},
    **{f"\\{word}": (AtomKind.BIG_OPERATOR, name) for word, name in NAMED_BIG_OPERATORS.items()},
    **_make_table(AtomKind.FUNCTION, nabla=r"\nabla ∇", sqrt=r"\surd √", card=r"\#"),
    **_make_table(
        AtomKind.BIG_OPERATOR, sum=r"\sum ∑", product=r"\prod ∏", union=r"\bigcup ⋃", intersection=r"\bigcap ⋂"
    ),
    **_make_table(AtomKind.BIG_OPERATOR, integral=r"\int ∫"),
    **_make_table(
        AtomKind.NAME,
        epsilon=r"ϵ",
        varepsilon=r"\varepsilon ε \eps",
        phi="ϕ",
        mu="µ",
        ell=r"\ell ℓ",
        c=r"\complement ∁",
    ),
    **_make_table(AtomKind.NAME, Delta=r"\triangle \varDelta ∆", Phi=r"\varPhi", Pi=r"\varPi", Omega=r"\varOmega"),
    **{
        f"\\{name}": (AtomKind.NAME, name)
        for name in ("varphi", "vartheta", "varrho", "varsigma", "varpi", "Pr", "Var")
    },
    **_make_table(AtomKind.NAME, R_bb=r"\R \Reals ℝ", N_bb=r"\N ℕ", Z_bb=r"\Z ℤ", E_bb=r"\E 𝔼", P_bb=r"\P ℙ"),
    **_make_table(AtomKind.CONSTANT, oo=r"\infty ∞"),
    **_make_tex_table(
        AtomKind.CONSTANT, dots=r"\dots \ldots \cdots \dotsc \dotsb \dotsm \vdots … ⋯", set=r"\emptyset \varnothing ∅"
    ),
    **_make_sign_table(
        AtomKind.OPEN, r"( \lparen", r"[ \lbrack", r"⌊ \lfloor", r"⌈ \lceil", r"⟨ \langle", r"⟦ \llbracket"
    ),
    **_make_sign_table(
        AtomKind.CLOSE, r") \rparen", r"] \rbrack", r"⌋ \rfloor", r"⌉ \rceil", r"⟩ \rangle", r"⟧ \rrbracket"
    ),
    **_make_table(AtomKind.OPEN, **{"{": r"\{ \lbrace", "|": r"\lvert", "‖": r"\lVert"}),
    **_make_table(AtomKind.CLOSE, **{"}": r"\} \rbrace", "|": r"\rvert", "‖": r"\rVert"}),
    **_make_sign_table(AtomKind.BAR, r"| \vert \arrowvert", r"‖ \| \Vert"),
    **_make_sign_table(AtomKind.MID, r"| \mid ∣", r"‖ \parallel"),
    "|": (AtomKind.BAR, "|"),
    "‖": (AtomKind.BAR, "‖"),
    **_make_sign_table(AtomKind.PLUS, "+", "- − –", r"± \pm"),
    **_make_sign_table(AtomKind.TIMES, r"· \cdot \times \cdotp \centerdot ⋅ ×", r"* \ast \star ∗", r"/ \slash \div ÷"),
    **_make_sign_table(AtomKind.POSTFIX, "!", r"\%", r"\top \intercal ⊤", r"\prime"),
    **_make_tex_table(
        AtomKind.SET_OPERATOR, cup=r"\cup ∪", cap=r"\cap ∩", setminus=r"\setminus \backslash", circ=r"\circ ∘"
    ),
    **_make_table(AtomKind.OVER, div=r"\over", binomial=r"\choose"),
    **_make_table(
        AtomKind.RELATION, lt=r"< \lt \ngeq", le=r"\le \leq \leqslant \leqq \ngtr ≤ ⩽ ≦", eq="=", ne=r"\ne \neq ≠"
    ),
    **_make_table(AtomKind.RELATION, gt=r"> \gt \nleq", ge=r"\ge \geq \geqslant \geqq \nless ≥ ⩾ ≧"),
    **_make_tex_table(
        AtomKind.RELATION,
        define=r"\coloneqq \coloneq \triangleq \doteq \equiv \defeq ≔ ≜ ≡",
        defines=r"\eqqcolon",
        approx=r"\approx \simeq \cong \approxeq ≈ ≃",
        lesssim=r"\lesssim \lessapprox ≲",
        gtrsim=r"\gtrsim \gtrapprox ≳",
        subset=r"\subset \subseteq \subsetneq ⊂ ⊆",
        supset=r"\supset \supseteq ⊃ ⊇",
        to=r"\to \rightarrow \longrightarrow →",
        gets=r"\gets \leftarrow ←",
        colon=r": \colon \vcentcolon",
        **{name: f"\\{name}" for name in ("asymp", "propto", "mapsto", "perp", "prec", "succ")},
        preceq=r"\preceq \preccurlyeq ⪯ ≼",
        succeq=r"\succeq \succcurlyeq ⪰ ≽",
        **{"in": r"\in ∈", "notin": r"\notin ∉", "sim": r"\sim ∼", "ll": r"\ll ≪", "gg": r"\gg ≫"},
    ),
    **_make_table(AtomKind.LOGIC, **{"and": r"\land \wedge \& ∧", "or": r"\lor \vee ∨", "not": r"\neg \lnot ¬"}),
    **_make_table(AtomKind.ARROW, implies=r"\implies \Rightarrow \Longrightarrow ⇒ ⟹"),
    **_make_table(AtomKind.ARROW, iff=r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺"),
    **_make_tex_table(AtomKind.ARROW, impliedby=r"\impliedby \Leftarrow \Longleftarrow ⇐ ⟸"),
    **_make_table(AtomKind.QUANTIFIER, forall=r"\forall ∀", exists=r"\exists ∃"),
    **_make_table(AtomKind.TEXT, because=r"\because", therefore=r"\therefore"),
    **_make_sign_table(AtomKind.COMMA, r", ， \atop", ";"),
    **_make_table(AtomKind.ERROR, **{PARTIAL_SIGN: r"\partial ∂"}),
    **_make_table(AtomKind.ERROR, **{DOWN_ARROW: r"\downarrow \searrow ↓", UP_ARROW: r"\uparrow \nearrow ↑"}),
    **_make_sign_table(AtomKind.PERIOD, ". 。"),
    **_make_sign_table(AtomKind.GAP, "&", r"\quad \qquad \hfill \eqno", r"\\ \cr \newline"),
}
DIGRAPHS = {
    ("tex.colon", "eq"): "tex.define", ("eq", "tex.colon"): "tex.defines", ("eq", "eq"): "eq",
    ("lt", "eq"): "le", ("gt", "eq"): "ge", ("lt", "lt"): "tex.ll", ("gt", "gt"): "tex.gg",
}  # fmt: skip
NEGATED = {"eq": "ne", "le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "tex.in": "tex.notin"}

SPACES = {r"\!": 0, r"\,": 1, r"\:": 1, r"\>": 1, r"\thinspace": 1, r"\;": 2, "\\ ": 2, "\\\n": 2, "\\\r": 2, "~": 2}
SPACES |= {r"\enspace": 2, r"\space": 2, r"\negthinspace": 0, r"\medspace": 1, r"\thickspace": 2, "\\\t": 2}
WIDE_SPACE = 4  # so much space separates, as \quad does
IGNORED = make_word_set(
    r"\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \qedhere \relax "
    r"\allowbreak \nobreak \protect \xspace \strut \mathstrut \tiny \scriptsize \footnotesize \small \normalsize "
    r"\large \Large \delimsize \boldmath \displaybreak \qed \square \blacksquare \hline \checkmark"
)
IGNORED_WITH_ARGUMENT = make_word_set(
    r"\color \phantom \hphantom \vphantom \vspace \ref \eqref \cref \footnote \leftroot \uproot"
)
WRAPPERS = make_word_set(
    r"\boxed \mathrel \mathbin \mathord \mathopen \mathclose \mathinner \mathclap \mathllap \mathrlap \smash "
    r"\ensuremath \lefteqn \shoveleft \shoveright \underbrace \overbrace \underbracket \overbracket"
)
SIZES = {
    **{f"\\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")},
    r"\left": "l",
    r"\mleft": "l",
    r"\right": "r",
    r"\mright": "r",
    r"\middle": "m",
}
CONSTRUCTS = {
    **dict.fromkeys([r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac", r"\sfrac"], "div"),
    **dict.fromkeys([r"\binom", r"\dbinom", r"\tbinom"], "binomial"),
}
# What the physics and commath packages define, and many preambles.
PAIRED_DELIMITERS = {r"\abs": "||", r"\norm": "‖‖", r"\floor": "⌊⌋", r"\ceil": "⌈⌉"}
FONTS = {
    **dict.fromkeys([r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\bold", r"\bf"], "bf"),
    **dict.fromkeys([r"\mathbb", r"\mathbbm", r"\mathds", r"\Bbb"], "bb"),
    **dict.fromkeys(
        [r"\mathrm", r"\mathsf", r"\mathtt", r"\mathit", r"\mathnormal", r"\rm", r"\sf", r"\tt", r"\it"], ""
    ),
    r"\mathcal": "cal",
    r"\cal": "cal",
    r"\mathfrak": "frak",
    r"\mathscr": "scr",
}
FONT_SWITCHES = frozenset([r"\bf", r"\rm", r"\sf", r"\tt", r"\it", r"\cal"])  # these last to the end of their group
ACCENTS = {f"\\{name}": name for name in ("hat", "bar", "tilde", "dot", "ddot", "vec", "check", "breve", "underline")}
ACCENTS |= {r"\widehat": "hat", r"\overline": "bar", r"\widetilde": "tilde", r"\overrightarrow": "vec"}
ACCENTS |= {r"\Hat": "hat", r"\Bar": "bar", r"\Tilde": "tilde", r"\Vec": "vec"}
COMBINING_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
TEXT_COMMANDS = make_word_set(
    r"\text \textrm \textnormal \textup \textit \textbf \textsf \textsc \texttt \mbox \hbox \emph"
)
ROW_ENVIRONMENTS = make_word_set(
    "equation align aligned alignat alignedat flalign split gather gathered multline multlined eqnarray "
    "displaymath math subequations dmath"
)

# Letters that are one word even when they are typed without a backslash or a font.
WORDS = make_word_set("Var var Pr KL VC VCdim err Err bias loss risk cost Rad poly rank diag cov OPT opt ERM MSE")
# Subscripts that are words, whatever index a sum around them may have.
LABELS = make_word_set("in out min max opt tot avg emp val est app err new old gen ref lin inf sup")
