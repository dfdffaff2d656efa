"""Compare `symvc.parse_latex` with SymPy's on the formulas that both parse, and measure how its time scales with
display length.

SymPy's parsers need antlr4-python3-runtime 4.11 and lark. One that is not installed is skipped.
"""

import time
import warnings
from functools import partial
from pathlib import Path

from sympy.parsing.latex import parse_latex as sympy_parse_latex

import symvc
from symvc.syntax.latex import parse_display

TABLE = Path(__file__).parents[1] / "syntax" / "latex" / "readings.txt"
ROW = r"&\le \sqrt{\frac{%d d \log(em/d)}{m}} + \sum_{i=0}^d \binom{m}{i} e^{-m\epsilon^2/8} && \text{(by Sauer)} \\"


def measure_parse_seconds(parse, formulas, repeats=3):
    def time_one_pass():
        start = time.process_time()
        for formula in formulas:
            parse(formula)
        return time.process_time() - start

    return min(time_one_pass() for _ in range(repeats))


def is_parsable(parse, formula):
    try:
        parse(formula)
    except ImportError:
        raise
    except Exception:
        return False
    return True


def main():
    warnings.simplefilter("ignore")
    formulas = [row.split("  ==>  ")[0] for row in TABLE.read_text("utf-8").splitlines() if " @@ " not in row]
    for backend in ("antlr", "lark"):
        sympy_parser = partial(sympy_parse_latex, backend=backend)
        try:
            shared = [
                formula for formula in formulas if is_parsable(sympy_parser, formula)
            ]  # which also warms its caches
        except ImportError:
            print(f"SymPy's {backend} parser is not installed")
            continue
        sympy_seconds, symvc_seconds = (
            measure_parse_seconds(parse, shared) / len(shared) for parse in (sympy_parser, symvc.parse_latex)
        )
        print(
            f"{len(shared)} formulas: SymPy {backend} {sympy_seconds * 1e3:.2f} ms, symvc {symvc_seconds * 1e3:.3f} ms",
            end=", ",
        )
        print(f"{sympy_seconds / symvc_seconds:.1f}x faster (target 10x)")
    short, long = (
        measure_parse_seconds(parse_display, ["x" + "".join(ROW % k for k in range(rows))]) for rows in (100, 1000)
    )
    print(f"a display of 1,000 rows takes {long / short:.1f}x the time of 100 (target 12x)")


if __name__ == "__main__":
    main()
