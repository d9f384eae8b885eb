"""A folder or a file for each page, with its scene, its layout, its strings and its style.

A scene is a plain function from a request to what is shown: its parts, soonest ready first.
"""
