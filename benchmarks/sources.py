"""How often the planted fact ranks first, by each way of reading attention."""

import attn_core as ac
from attn_core.analysis.answers import Answer

from .passages import passage

MODEL, PASSAGES = "HuggingFaceTB/SmolLM2-135M-Instruct", 40
METHODS = ("attention", "mean-attention")


def main() -> None:
    model = ac.load(MODEL)
    for decoys in (False, True):
        first = dict.fromkeys(METHODS, 0)
        for number in range(PASSAGES):
            made = passage("test", number, decoys=decoys)
            answer = Answer(model, made.messages, made.answer)
            for method in METHODS:
                first[method] += answer.words[answer.scores(method).argmax()].label == made.fact
        kind = "other sentences may hold the answer's word" if decoys else "only the fact has it"
        print(f"Of {PASSAGES} passages where {kind}, the fact ranks first in: {first}", flush=True)


if __name__ == "__main__":
    main()
