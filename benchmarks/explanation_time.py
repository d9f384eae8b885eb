"""How long the whole explanation of a 25-word sentence takes with the bundled Transformer."""

import math
import statistics
import time

import attn_core as ac
from attn_core.analysis.faithfulness import examine
from attn_core.analysis.importance import Decision

TEXT = (
    "The hotel was close to the station and the room was clean but the staff were rude "
    "and the breakfast was cold every single morning"
)


def main() -> None:
    model = ac.load("transformer-classifier")
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        examine(Decision(model, TEXT))
        model.run(TEXT, temperature=math.inf)
        seconds.append(time.perf_counter() - start)
    first, later = seconds[0], statistics.median(seconds[1:])
    print(f"{len(TEXT.split())} words: {first:.2f} s with Captum's import, then {later:.2f} s")


if __name__ == "__main__":
    main()
