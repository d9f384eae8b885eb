"""Traces as Plotly figures."""
