"""The grammar of the prose around formulas. A clause is parsed whole, or it is unparsed.

`words` tokenizes a sentence and `lexicon` matches phrases in it. `phrases` and `statements` are the grammar, whose
trees are in `syntax`. `clauses` divides a sentence into clauses, `roles` finds the mood of each display, and
`meanings` translates a property into terms.
"""
