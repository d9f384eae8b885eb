"""`ac.check_masks`: whether a module's masks hold, where they fail, and why."""
