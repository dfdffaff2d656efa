"""The trusted base: terms, their semantics, and the only constructors of theorems and counterexamples."""
