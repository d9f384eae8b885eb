"""Where Streamlit places a scene's parts, and what it draws itself: tables, formulas, uploads."""
