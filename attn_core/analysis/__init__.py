"""Numbers drawn from traces."""
