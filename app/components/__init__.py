"""What Streamlit lacks: figures that update in place and report clicks, and clickable words."""
