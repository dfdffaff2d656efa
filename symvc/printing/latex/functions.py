"""LaTeX rules for built-in functions, sequences and user-defined functions."""

import re
from collections.abc import Sequence

from symvc.kernel.signature import NAMED_FUNCTIONS
from symvc.kernel.terms import INTEGER, Term
from symvc.printing.elements import split_application
from symvc.printing.latex.printer import LatexFragment, LatexPrinter, PrintRule, add_delimiters
from symvc.printing.symbols import brace_script, format_symbol, is_letter, is_sequence_name
from symvc.printing.written_form import Precedence

FENCES = {"abs": (r"\lvert ", r"\rvert"), "floor": (r"\lfloor ", r"\rfloor"), "ceiling": (r"\lceil ", r"\rceil")}
BARE_ARGUMENT_OPS = {"var", "num", "e", "pi", "apply", "call", "abs", "log", "count", "growth", "named", "expect"}


def _format_elementary(printer: LatexPrinter, term: Term) -> LatexFragment:
    r"""Format an elementary function: `\log x` and `\log\frac{1}{x}`, but `\log(2x)`."""
    argument = term.args[0]
    if term.op == "logbase":
        name = rf"\log_{printer.format_script(term.args[1])}"
    else:
        name = "\\" + (printer.notation.log if term.op == "log" else term.op)
    text, level, _ = printer.format_fragment(argument)
    if argument.op == "binomial" or (argument.op == "div" and text.startswith(r"\frac")):
        return LatexFragment(name + text, Precedence.PRODUCT, greedy=True)
    if argument.op in BARE_ARGUMENT_OPS or (argument.op == "decimal" and level == Precedence.ATOM):
        return LatexFragment(f"{name} {text}", Precedence.PRODUCT, greedy=True)
    return LatexFragment(name + add_delimiters(text), Precedence.PRODUCT)


def format_call(printer: LatexPrinter, name: str, arguments: Sequence[Term], default: str = "") -> LatexFragment:
    """Format a call in the author's notation, which is a symbol for `name` or a template with `#1`, `#2`..."""
    spelling = printer.notation.symbols.get(name) or default or format_symbol(name, r"\operatorname")
    if "#" not in spelling.replace(r"\#", ""):
        return LatexFragment(spelling + add_delimiters(printer.format_list(arguments)) if arguments else spelling)

    def fill_slot(slot: re.Match[str]) -> str:
        if int(slot[1]) > len(arguments):
            return r"\#" + slot[1]
        argument = arguments[int(slot[1]) - 1]
        before, after = spelling[: slot.start()].rstrip()[-1:], spelling[slot.end() :].lstrip()[:1]
        if before in ("_", "^"):
            return printer.format_script(argument)
        is_enclosed = before in set("({[,;|") and after in set(")}],;|")
        text = printer.format_term(argument, Precedence.QUANTIFIER if is_enclosed else Precedence.ATOM)
        return f" {text}" if before.isalpha() else text

    return LatexFragment(re.sub(r"(?<!\\)#([1-9])", fill_slot, spelling))


def _format_application(printer: LatexPrinter, term: Term) -> LatexFragment:
    function, subscripts, arguments = split_application(term)
    spelling = printer.format_term(function)
    if function.op != "var":  # a member of a class, such as h_S
        return LatexFragment(spelling + add_delimiters(printer.format_list(arguments)) if arguments else spelling)
    if "#" in spelling.replace(r"\#", ""):
        return format_call(printer, function.name, subscripts or arguments)
    is_summed = term.args[0].name in printer.notation.sequences and is_letter(function.name)
    is_summed = is_summed and all(variable.sort == INTEGER for variable in term.free - {term.args[0]})
    if (is_summed or is_sequence_name(function.name)) and "_" not in spelling and "element" not in term.ops:
        subscripts, arguments = arguments, []
    if arguments:
        return format_call(printer, function.name, arguments)
    return LatexFragment(format_subscripted(printer, spelling, subscripts))


def format_subscripted(printer: LatexPrinter, spelling: str, subscripts: Sequence[Term]) -> str:
    if not subscripts:
        return spelling
    stem, subscript = spelling.rstrip("'"), brace_script(printer.inline_printer.format_list(subscripts))
    return f"({spelling})_{subscript}" if "_" in stem else f"{stem}_{subscript}{spelling[len(stem) :]}"


def _format_fence(printer: LatexPrinter, term: Term) -> LatexFragment:
    left, right = FENCES[term.op]
    return LatexFragment(add_delimiters(printer.format_term(term.args[0]) + " ", left, right))


def _make_function_rule(name: str, left: str = "(", right: str = ")", level: Precedence = Precedence.ATOM) -> PrintRule:
    def format_function(printer: LatexPrinter, term: Term) -> LatexFragment:
        return LatexFragment(name + add_delimiters(printer.format_list(term.args), left, right), level)

    return format_function


DEFAULT_RULES = {op: _make_function_rule(rf"\operatorname{{{op}}}") for op in NAMED_FUNCTIONS}
RULES: dict[str, PrintRule] = {
    **dict.fromkeys(FENCES, _format_fence),
    **dict.fromkeys(("log", "logbase", "cosh", "sinh", "tanh", "sin", "cos", "tan"), _format_elementary),
    **{f"a{name}": _make_function_rule(rf"\arc{name}") for name in ("sin", "cos", "tan")},
    "gamma": _make_function_rule(r"\Gamma"),
    "max": _make_function_rule(r"\max", level=Precedence.POWER),
    "min": _make_function_rule(r"\min", level=Precedence.POWER),
    "lambertw": lambda printer, term: _make_function_rule("W_{-1}" if term.data else "W_0")(printer, term),
    "indicator": _make_function_rule(r"\mathbf{1}", "[", "]"),
    "apply": _format_application,
    "call": lambda printer, term: format_call(printer, term.data.name, term.args, term.data.latex),
}
