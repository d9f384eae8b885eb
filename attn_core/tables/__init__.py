"""Users' files of texts and labels, in and out."""
