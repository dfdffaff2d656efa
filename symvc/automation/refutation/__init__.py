"""Search for counterexamples: samplers, finite models and shrinking."""
