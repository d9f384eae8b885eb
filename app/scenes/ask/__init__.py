"""Ask: a passage and a question, the answer, and the sentences that it came from."""
