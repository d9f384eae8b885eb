"""A Transformer so small that a visitor can watch it learn."""
