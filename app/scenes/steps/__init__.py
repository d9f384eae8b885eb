"""Step by step: one block of a real model, with the values of this very run."""
