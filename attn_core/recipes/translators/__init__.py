"""The two translators: a recipe for each, and the pairs they learn from."""
