"""Extra training rows for what people type and the review corpora rarely hold.

Clauses are joined from the training split. The templates and the emoji are model-labelled.
"""

import random
from collections.abc import Iterator, Mapping, Sequence

from ...training.labelled import Labelled

JOINED_ROWS, TEMPLATE_ROWS, EMOJI_ROWS = 5000, 2400, 1200

# Where there is a pair, it is (negative, positive).
_EMOJI = ("😡😠😞😢😭👎🤮💔😤😒🙄💩😩😔", "😀😊😍👍❤🥰😁🎉👏💕😋😄👌💯")
_BUT = {"en": (", but ", " but ", ". However, "), "zh": ("，但是", "，但", "，不过", "，可是")}
_AND = {"en": (", ", ", and "), "zh": ("，",)}
_STOPS = {"en": (".", ".", "!", ""), "zh": ("。", "。", "！", "")}
_SUBJECTS = {
    "en": "it|this|the food|the film|the room|the service|the book|the class|the trip|my day",
    "zh": "|这个|这部电影|房间|服务|这本书|这门课|这家店|今天|这次旅行",
}
_ADJECTIVES = {
    "en": (
        "bad|terrible|awful|boring|slow|rude|dirty|disappointing|horrible|poor",
        "good|great|nice|fun|helpful|interesting|pleasant|enjoyable|worth it|impressive",
    ),
    "zh": ("差|糟糕|无聊|坏|难看|麻烦|让人失望", "好|有趣|精彩|舒服|让人满意|好看|愉快|值得"),
}
_VERBS = {
    "en": ("hate|dislike|regret", "like|love|enjoy|recommend"),
    "zh": ("讨厌", "喜欢|推荐|满意"),
}
# (template, whether it negates)
_FRAMES = {
    "en": (
        ("{subject} was {adjective}", False),
        ("{subject} is really {adjective}", False),
        ("{subject} was not {adjective}", True),
        ("{subject} isn't {adjective}", True),
        ("{subject} wasn't {adjective} at all", True),
        ("I {verb} {subject}", False),
        ("I really {verb} {subject}", False),
        ("I don't {verb} {subject}", True),
        ("I didn't {verb} {subject}", True),
    ),
    "zh": (
        ("{subject}很{adjective}", False),
        ("{subject}太{adjective}了", False),
        ("{subject}不{adjective}", True),
        ("{subject}一点也不{adjective}", True),
        ("我很{verb}{subject}", False),
        ("我不{verb}{subject}", True),
    ),
}


def everyday_rows(train: Mapping[str, Sequence[Labelled]]) -> list[Labelled]:
    """`train` holds each language's training split."""
    chance = random.Random(0)
    rows = [_from_template(chance.choice(("en", "zh")), chance) for _ in range(TEMPLATE_ROWS)]
    clauses = {
        (language, label): list(_clauses(reviews, language, label))
        for language, reviews in train.items()
        for label in (0, 1)
    }
    for _ in range(JOINED_ROWS):
        label, language = chance.randrange(2), chance.choice(("en", "zh"))
        other = chance.choice(("en", "zh")) if chance.random() < 0.5 else language
        contrast = chance.random() < 0.7  # the clause after "but" decides
        first = chance.choice(clauses[other, label ^ contrast])
        link = chance.choice((_BUT if contrast else _AND)[language])
        last = chance.choice(clauses[language, label]) + chance.choice(_STOPS[language])
        rows.append(Labelled(first + link + last, label))
    for _ in range(EMOJI_ROWS):
        label, language = chance.randrange(2), chance.choice(("en", "zh"))
        subject = chance.choice(_SUBJECTS[language].split("|"))
        text = chance.choice(("", subject, chance.choice(clauses[language, label])))
        rows.append(Labelled(text + chance.choice(_EMOJI[label]) * chance.randint(1, 2), label))
    return rows


def _clauses(rows: Sequence[Labelled], language: str, label: int) -> Iterator[str]:
    """Short whole statements without a contrast of their own."""
    for row in rows:
        text = row.text.strip(" .,!。，！~")
        if language == "en":
            fits = row.text.endswith((".", "!")) and 3 <= len(text.split()) <= 9
        else:
            fits = 3 <= len(text) <= 12
        contrasts = any(word in text.lower() for word in ("but", "但", "不过", "就是"))
        if row.label == label and fits and not contrasts:
            yield text


def _from_template(language: str, chance: random.Random) -> Labelled:
    frame, negates = chance.choice(_FRAMES[language])
    polarity = chance.randrange(2)
    text = frame.format(
        subject=chance.choice(_SUBJECTS[language].split("|")),
        adjective=chance.choice(_ADJECTIVES[language][polarity].split("|")),
        verb=chance.choice(_VERBS[language][polarity].split("|")),
    )
    return Labelled(text + chance.choice(_STOPS[language]), polarity ^ negates)
