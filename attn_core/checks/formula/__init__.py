"""A function against its formula. `check_attention` and the homework both judge by this."""
