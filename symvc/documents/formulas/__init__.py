"""The formulas of a document, and the declarations of their names."""
