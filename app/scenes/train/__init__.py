"""Train: a toy Transformer that learns while the visitor watches."""
