"""All that knows of Streamlit. Its other half is browser/streamlit.js.

`frame` and `tables` keep to Streamlit's public API. `patches` and streamlit.css do not.
"""
