"""The interfaces to the trusted libraries: Z3, FLINT and Arb."""
