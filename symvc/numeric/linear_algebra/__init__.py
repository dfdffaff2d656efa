"""The numeric check for vectors and matrices."""
