"""The instantiation of dimensions, by which one statement about `Vector(d)` applies in every dimension."""

from collections.abc import Mapping

from symvc.kernel.linear_algebra.language import make_size
from symvc.kernel.sorts import Dimension, MatrixSort
from symvc.kernel.terms import Term, iter_subterms, make_term, make_variable
from symvc.kernel.theorem import Theorem, make_theorem, require


def apply_dimension_instantiation(theorem: Theorem, dimensions: Mapping[str, Dimension], norm: str = "") -> Theorem:
    """Replace named dimensions in `theorem` simultaneously, and every named norm by `norm` unless that is empty."""
    require(not theorem.hypotheses, t"cannot instantiate dimensions in a theorem with hypotheses: {theorem}")
    require(
        all(isinstance(size, str) or (type(size) is int and size >= 1) for size in dimensions.values()),
        t"each dimension must be a name or a positive integer, got {dimensions}",
    )
    return make_theorem("instantiate", substitute_dimensions(theorem.conclusion, dimensions, norm), [theorem])


def substitute_dimensions(term: Term, dimensions: Mapping[str, Dimension], norm: str = "") -> Term:
    def map_dimension(size: Dimension) -> Dimension:
        return dimensions.get(size, size) if isinstance(size, str) else size

    def map_shape[T](sort: T) -> T | MatrixSort:
        if not isinstance(sort, MatrixSort):
            return sort
        return MatrixSort(map_dimension(sort.rows), map_dimension(sort.columns), sort.kind)

    images: dict[Term, Term] = {}
    for part in iter_subterms(term):
        if part.op == "var":
            images[part] = make_variable(part.name, map_shape(part.sort))
        elif part.op == "dimension":
            images[part] = make_size(map_dimension(part.data))
        elif part.op == "num":
            images[part] = part
        else:
            data = map_dimension(part.data) if part.op == "basis" else map_shape(part.data)
            data = norm if norm and part.op in ("named_norm", "dual_norm") else data
            images[part] = make_term(part.op, *map(images.__getitem__, part.args), data=data)
    variables = [image for part, image in images.items() if part.op == "var"]
    require(len(set(variables)) == len(variables), t"the dimensions {dimensions} merge distinct variables of {term}")
    return images[term]
