"""How the bundled models are made: `python -m attn_core.training train NAME`."""
