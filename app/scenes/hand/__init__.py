"""By hand: one attention step on numbers small enough to check with a pencil."""
