"""Each method's mean comprehensiveness on dev sentences, for docs/explanations.md."""

import argparse
import random
from collections import Counter
from pathlib import Path

import pandas as pd

import attn_core as ac
from attn_core.analysis.faithfulness import examine
from attn_core.analysis.importance import METHODS, Decision
from attn_core.assets import BUNDLED
from attn_core.recipes import corpora

SENTENCES, MAX_TOKENS = 300, 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    data = corpora.sentiment(parser.parse_args().data)
    reader = ac.load("transformer-classifier")
    samples = {}
    for language, splits in data.items():
        texts = [row.text for row in splits["dev"] if len(reader.read(row.text).ids) <= MAX_TOKENS]
        samples[language] = random.Random(0).sample(texts, SENTENCES)

    columns = [*METHODS, "random"]
    print("| Model | Language |", " | ".join(columns), "| Attention no better than chance |")
    print("|---" * (len(columns) + 3) + "|")
    for name in (name for name, task in BUNDLED.items() if task == "classification"):
        model = ac.load(name)
        for language, texts in samples.items():
            rows, counts = [], Counter[str]()
            for text in texts:
                report = examine(Decision(model, text))
                rows.append(report.measures["comprehensiveness"])
                counts.update([report.finding, *report.failed])
            means = pd.DataFrame(rows).mean()
            cells = [f"{means[column]:.3f}" if column in means else "" for column in columns]
            print(
                f"| `{name}` | {language} |",
                " | ".join(cells),
                f"| {counts['chance']} of {len(texts)} |",
                flush=True,
            )
            if failures := counts["integrated-gradients"]:
                print(f"Integrated gradients did not converge on {failures}.", flush=True)


if __name__ == "__main__":
    main()
