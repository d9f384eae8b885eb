"""attn-lab grid"""

import io
from argparse import Namespace

import pandas as pd

from .. import plot
from ..drawings import pictures
from ..errors import InputError
from ..tables.charsets import decode, encoding_of
from ..tables.formats import read_bytes
from . import inputs


def run(options: Namespace) -> None:
    inputs.check_outputs(options.out, pictures.SUFFIXES, options.width_cm)
    content = read_bytes(options.file)
    try:
        frame = pd.read_csv(io.StringIO(decode(content, encoding_of(content))))
    except ValueError as error:
        raise InputError(
            f"Cannot read {options.file} as CSV. Save it in UTF-8, with commas between the columns."
        ) from error
    asked = {name: getattr(options, name) for name in ("title", "value", "language")}
    inputs.save(plot.head_grid(frame, **asked), options.out, options)
