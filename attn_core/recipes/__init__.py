"""How the bundled weights were made and measured. The library and the app do not import this."""
