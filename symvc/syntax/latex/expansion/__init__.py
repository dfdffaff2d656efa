"""TeX's macro processor: definitions, groups, conditionals and overlays.

`expander` reads a `stream` of tokens and dispatches on their meaning in a `table`. The primitives are in
`definitions`, `conditionals`, `package_conditionals`, `primitives`, `environments` and `overlays`.
"""
