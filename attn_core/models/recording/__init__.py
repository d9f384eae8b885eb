"""Attention inside a user's own module, seen through the torch functions that it calls."""
