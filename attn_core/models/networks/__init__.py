"""The networks, one a file, written to be read beside their formulas.

Shapes: B batch, T tokens (Tq queries, Tk keys), H heads, D the model's width.
`real` is (B, T) and False at padding.
"""
