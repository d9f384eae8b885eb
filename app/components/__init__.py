"""The browser's half: it owns the address, asks for scenes, and draws their parts."""
