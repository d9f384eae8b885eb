"""The two sentiment classifiers: their stages of training, and the rows they learn from."""
