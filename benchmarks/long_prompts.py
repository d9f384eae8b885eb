"""A 20-token answer with its sources, against stock `generate`. Each has a process of its own."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from .harness import milliseconds, report
from .passages import passage
from .sources import MODEL

NEW_TOKENS = 20
SENTENCES = (218, 358)  # about 2,500 and 4,096 tokens
_REQUEST = " Then retell the passage."  # so that it writes all 20 tokens


def measured(sentences: int, ours: bool) -> tuple[int, float, float]:
    """The prompt's tokens, the seconds, and the process's peak in GB."""
    import transformers

    import attn_core as ac

    made = passage("dev", 0, sentences)
    messages = made._replace(question=made.question + _REQUEST).messages
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    inputs: Any = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    if ours:
        model = ac.load(MODEL)
        taken = milliseconds(
            lambda: ac.importance(model, messages, unit="sentence", max_new_tokens=NEW_TOKENS)
        )
    else:
        stock: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
        stock.generate(**tokenizer("Warm up.", return_tensors="pt"), max_new_tokens=2)
        taken = milliseconds(lambda: stock.generate(**inputs, max_new_tokens=NEW_TOKENS))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return inputs["input_ids"].shape[1], taken / 1000, peak


def main() -> None:
    context, rows = multiprocessing.get_context("spawn"), []
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for sentences in SENTENCES:
            (tokens, ours, peak), (_, stock, _) = pool.map(measured, [sentences] * 2, [True, False])
            numbers = f"{ours:.1f}", f"{stock:.1f}", f"{ours / stock:.2f} ×", f"{peak:.1f}"
            rows.append([f"{tokens:,}", *numbers])
    report(["Prompt, tokens", "Ours, s", "Stock, s", "Ratio", "Our peak, GB"], rows)


if __name__ == "__main__":
    main()
