"""The Streamlit app. Installed, this package is called `attn_lab`."""
