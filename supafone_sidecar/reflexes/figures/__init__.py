"""How tools give figures, and whether what the agent said agrees with them.

`spoken` turns number words into digits and `reading` finds the figures in the result. `record`
holds what the call knows. `amounts`, `moments` and `identifiers` each judge their kinds of figure.
"""
