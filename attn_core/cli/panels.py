"""attn-lab panels"""

from argparse import Namespace

from .. import plot
from ..drawings import export
from ..drawings.wording import how_made
from ..tables import spreadsheets
from . import inputs, terminal


def run(options: Namespace) -> None:
    inputs.check_outputs(options.out, (*export.SUFFIXES, *spreadsheets.SUFFIXES), options.width_cm)
    names, changes = inputs.compared(options)
    subject = None
    asked = {
        key: getattr(options, key) for key in ("pair", "target", "direction", "max_new_tokens")
    }
    traces, titles = [], []
    for name in names:
        model = inputs.model(options, name)
        subject = inputs.subject(options, model) if subject is None else subject
        asked["max_new_tokens"] = inputs.new_tokens(options, subject, model)
        for title, flags in changes:
            traces.append(model.run(subject, **inputs.intervention(flags, model), **asked))
            # The figure itself words a mask, and the lack of any change.
            titles.append(None if title in (inputs.BASELINE, *(flags.mask or ())) else title)
        inputs.remark_on_reading(traces[-1].source)
    figure = plot.panels(
        traces,
        options.map,
        options.layer,
        None if options.head == "mean" else options.head,
        titles=titles,
        **{key: getattr(options, key) for key in ("words", "difference", "columns", "language")},
    )
    inputs.save(figure, options.out, options)
    terminal.show(*terminal.aligned([[how_made(it, "en"), str(it.prediction)] for it in traces]))
