"""The released name of `python -m attn_core.recipes`."""

import sys

from ..recipes.__main__ import main

if __name__ == "__main__":
    sys.exit(main())
