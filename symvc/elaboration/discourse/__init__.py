"""Find the steps of a document, each with the facts that are in scope at it. The entry point is `visitor`."""
