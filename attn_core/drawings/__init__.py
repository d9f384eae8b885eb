"""Traces as drawings: Plotly's specs, with the numbers behind them."""
