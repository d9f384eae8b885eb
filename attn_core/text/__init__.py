"""A user's text as tokens and words, always with their place in what was typed. No torch."""
