"""One training loop, the public data, and the recipes of the bundled models."""
