"""Untrusted search. It proposes proofs and counterexamples; only the kernel accepts them."""
