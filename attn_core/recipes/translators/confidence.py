"""Choose, on dev pairs, the probability under which a translator's word counts as unsure."""

from collections.abc import Sequence
from itertools import accumulate

from ...models.bundled.translator import Translator
from ...text.language import DIRECTIONS
from ...training.labelled import key
from ..corpora import Pair
from ..metrics import sides


def unsure_below(model: Translator, dev: Sequence[Pair]) -> float:
    """A token of the model's translation counts as right if the reference holds it too."""
    return best_threshold(
        [
            (step.probability, key(step.token) in key(reference))
            for way in DIRECTIONS
            for source, reference in zip(*sides(dev, way), strict=True)
            for step in model.run(source, direction=way).prediction.steps[:-1]
            if key(step.token)  # a word, not punctuation
        ]
    )


def best_threshold(tokens: Sequence[tuple[float, bool]]) -> float:
    """From (probability, right): the cut under which the wrong most outnumber the right."""
    ordered = sorted(tokens)
    gains = [0, *accumulate(-1 if right else 1 for _, right in ordered)]
    cuts = [*(probability for probability, _ in ordered), 1.0]
    return round(cuts[gains.index(max(gains))], 2)
