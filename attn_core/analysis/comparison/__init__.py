"""Models × interventions on a labelled file: `running` predicts, `table` scores, `report` words."""
