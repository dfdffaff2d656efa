"""Check the steps of LaTeX and Markdown notes.

`symvc.elaboration.discourse` finds the steps of a document and their hypotheses, and `symvc.elaboration.translation`
turns each step into problems for the prover. Here, `scheduler` orders the steps, `classification` combines the verdicts
on each step, and `reports` builds the reports.
"""

from symvc.checking.notes.reports import check_documents

__all__ = ["check_documents"]
