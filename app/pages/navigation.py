"""The list of pages."""

from . import (
    ask,
    classify,
    compare,
    dataset,
    decoder,
    hand,
    heads,
    lessons,
    overview,
    pictures,
    steps,
    trace,
    train,
    translate,
)

# In groups, each titled by the string group.NAME. The first page is the one at /.
NAVIGATION = {
    "": [overview.PAGE],
    "learn": [lessons.PAGE, steps.PAGE, hand.PAGE, train.PAGE, decoder.PAGE],
    "investigate": [
        compare.PAGE,
        classify.PAGE,
        translate.PAGE,
        heads.PAGE,
        pictures.PAGE,
        ask.PAGE,
        dataset.PAGE,
    ],
}
UNLISTED = [trace.PAGE]  # opened by a file

PAGES = {page.name: page for pages in (*NAVIGATION.values(), UNLISTED) for page in pages}
