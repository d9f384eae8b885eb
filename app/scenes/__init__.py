"""A scene is a plain function from a request to what is shown: its parts, soonest ready first."""
