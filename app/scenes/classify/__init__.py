"""Classify: two classifiers' views of one sentence, and why they decided so."""
