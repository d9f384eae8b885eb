"""Exercises for students, and their marking."""
