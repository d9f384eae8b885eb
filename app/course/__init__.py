"""Lessons as data: their files, and the checks that they make of a page's result."""
