"""`ac.compare` with five masks: against a loop of `model.run`, and its memory as a file grows."""

import time
import warnings

import attn_core as ac

from .batch_scaling import on_a_file, short_texts
from .harness import report

TEXTS = 2_000
MASKS = ("own", "own & causal", "own & window(2)", "own & block(4)", 'own & hide("not", "不")')


def main() -> None:
    # First, while this process is small: a child's peak memory starts from its parent's.
    flags = [each for mask in MASKS[1:] for each in ("--mask", mask)]
    sizes = {size: on_a_file(size, "compare", *flags)[:2] for size in (TEXTS, 10 * TEXTS)}
    rows = ([f"{size:,}", *(f"{each:.0f}" for each in it)] for size, it in sizes.items())
    report(["`compare`, rows", "Seconds", "Peak memory, MB"], rows)

    warnings.simplefilter("ignore", ac.RunWarning)  # of each text without the words
    model, texts = ac.load("transformer-classifier"), short_texts(TEXTS)
    labels = [("negative", "positive")[number % 2] for number in range(TEXTS)]
    compare, start = ac.compare, time.perf_counter()  # the first use imports SciPy
    frame = compare({"model": model}, {mask: {"mask": mask} for mask in MASKS}, texts, labels)
    middle = time.perf_counter()
    looped = [[model.run(text, mask=mask).prediction.label for text in texts] for mask in MASKS]
    ours, loop = middle - start, time.perf_counter() - middle
    right = [sum(map(str.__eq__, labels, each)) for each in looped]
    assert (frame["right"] - right).abs().max() <= 1  # rounding may turn a text at 50 %
    header = [f"Five masks on {TEXTS:,} texts", "`ac.compare`, s", "Loop of `run`, s", "Faster"]
    report(header, [[model.name, f"{ours:.1f}", f"{loop:.1f}", f"{loop / ours:.1f} ×"]])


if __name__ == "__main__":
    main()
