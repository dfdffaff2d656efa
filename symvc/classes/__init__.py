"""Hypothesis classes: dichotomies, shattering, growth, VC dimension and Rademacher complexity."""

from symvc.classes.bounds import exponential_bound, massart_bound, sauer_bound
from symvc.classes.csv_import import read_csv, read_points_csv
from symvc.classes.effort import Bounds, TooLarge
from symvc.classes.finite import FiniteClass
from symvc.classes.geometry.base import GeometricClass
from symvc.classes.geometry.certificates import Classifier, Decision, Obstruction, Radon, Rule
from symvc.classes.geometry.convex import ConvexSets
from symvc.classes.geometry.halfspaces import FeatureClass, HalfSpaces
from symvc.classes.geometry.line import Intervals, PositiveRays
from symvc.classes.geometry.linear import HalfSpace, Shattering, TwoLayers, basis_points, find_dependence
from symvc.classes.geometry.picture import Picture
from symvc.classes.geometry.rectangles import Rectangles
from symvc.classes.split import Split
from symvc.classes.summary import Summary

__all__ = [
    "Bounds",
    "Classifier",
    "ConvexSets",
    "Decision",
    "FeatureClass",
    "FiniteClass",
    "GeometricClass",
    "HalfSpace",
    "HalfSpaces",
    "Intervals",
    "Obstruction",
    "Picture",
    "PositiveRays",
    "Radon",
    "Rectangles",
    "Rule",
    "Shattering",
    "Split",
    "Summary",
    "TooLarge",
    "TwoLayers",
    "basis_points",
    "exponential_bound",
    "find_dependence",
    "massart_bound",
    "read_csv",
    "read_points_csv",
    "sauer_bound",
]
