"""Starting the app, and the routes and the socket by which a browser talks to its pages."""

from .start import serve

__all__ = ["serve"]
