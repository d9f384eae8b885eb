"""Translate: the decoding loop, soft against hard, global against local."""
