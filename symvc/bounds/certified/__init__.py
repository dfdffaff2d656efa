"""Certified numeric solving: the intervals on which a univariate claim holds, each with a kernel proof."""
