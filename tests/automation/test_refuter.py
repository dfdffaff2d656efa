import math

from symvc import prove
from symvc.kernel.oracles import z3_process


def test_model_query_restores_exact_z3_output():
    prove("a**3 + b**3 != c**3", "a*b*c != 0", "a b c", timeout=1)
    reply = z3_process.run_script("(declare-const v Real)(assert (= (* 3 v) 1))(check-sat)(get-value (v))", math.inf)
    assert "(/ 1.0 3.0)" in reply
