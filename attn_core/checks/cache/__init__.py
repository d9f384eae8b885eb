"""Whether writing with a cache gives what one full pass does."""
