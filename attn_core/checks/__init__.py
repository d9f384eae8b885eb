"""Checks of users' own attention code. Each gives a `Report`."""
