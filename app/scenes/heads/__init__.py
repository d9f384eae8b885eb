"""Heads: see all of a model's heads, sort them, mute them."""
