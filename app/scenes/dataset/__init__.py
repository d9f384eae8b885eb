"""Dataset: a whole file through a classifier."""
