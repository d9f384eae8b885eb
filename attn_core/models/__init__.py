"""Models: a network, its tokenizer, and `run`."""
