"""Figures: how they are said, how tools give them, and whether the two agree.

`spoken` turns number words into digits and `reading` finds the figures in the result. `record`
holds what the call knows. `amounts`, `moments` and `identifiers` each judge their kinds of figure.
"""
