"""Training on a user's own labels, the loop that it runs, and the toy of the Train page."""
