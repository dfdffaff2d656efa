"""The rules for limits, derivatives and integrals."""
