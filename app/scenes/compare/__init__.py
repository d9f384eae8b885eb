"""Compare masks: the same sentence and weights under two to four masks."""
