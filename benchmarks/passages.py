"""Made-up passages of about 100 sentences, each with one planted fact and a question about it."""

import random
from typing import NamedTuple

SENTENCES = 100

_WORDS = {
    "who": "Anna Boris Clara Daniel Elena Farid Grace Hugo Irene Jonas Karen Liam Mona Noah",
    "where": "market library harbour station museum bakery school bridge park clinic theatre",
    "what": "ladder basket lamp bicycle map kettle blanket camera drum mirror rope clock",
    "how": "old green heavy small broken new yellow wooden cheap dusty",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "city": "Lisbon Oslo Nairobi Lima Hanoi Dublin Cairo Quebec Prague Seoul",
    "animal": "goat parrot turtle rabbit donkey ferret goose lizard",
    "food": "pancakes lentils dumplings olives mushrooms noodles peaches",
}

# They have names, numbers, days and cities too, so that the answer's kind gives nothing away.
_FILLERS = (
    "{who} carried the {how} {what} to the {where}.",
    "On {day} the {where} was quieter than usual.",
    "Nobody could say why the {what} had been left near the {where}.",
    "{who} counted {number} steps between the {where} and the river.",
    "It rained all morning, so {who} waited inside the {where}.",
    "A visitor from {city} asked the way to the {where}.",
    "The {what} in the window looked rather {how}.",
    "{who} had once seen a {animal} behind the {where}.",
    "People at the {where} talked about the price of {food}.",
    "After lunch {who} wrote a long letter and forgot to post it.",
    "The wind moved the sign above the {where}.",
    "About {number} people signed the list at the {where}.",
    "{who} borrowed a {what} and returned it on {day}.",
)
# A fact, a question, and its answer. The method was chosen on "dev".
_FACTS = {
    "dev": (
        ("The code for the safe is {number}.", "What is the code for the safe?", "{number}"),
        ("The mayor was born in {city}.", "Where was the mayor born?", "{city}"),
        ("The lost key was found by {who}.", "Who found the key?", "{who}"),
        (
            "The captain keeps a {animal} as a pet.",
            "Which animal does the captain own?",
            "a {animal}",
        ),
        ("Rubbish is collected every {day}.", "When is the rubbish picked up?", "on {day}"),
    ),
    "test": (
        ("The tower is {number} metres tall.", "How high is the tower?", "{number} metres"),
        (
            "The next conference takes place in {city}.",
            "Which city hosts the conference?",
            "{city}",
        ),
        ("The chess prize went to {who}.", "Who won at chess?", "{who}"),
        ("The doctor's favourite dish is {food}.", "What does the doctor like to eat?", "{food}"),
        ("The ferry does not sail on {day}.", "On which day is there no ferry?", "{day}"),
        ("The club's flag shows a {animal}.", "What is on the flag of the club?", "a {animal}"),
        ("A season ticket costs {number} euros.", "How much is a season ticket?", "{number} euros"),
        ("The treasure lies under the {where}.", "Where is the treasure?", "under the {where}"),
    ),
}


class Passage(NamedTuple):
    text: str
    fact: str
    question: str
    answer: str

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "user", "content": f"{self.text}\n\n{self.question}"}]


def passage(split: str, number: int, sentences: int = SENTENCES, decoys: bool = False) -> Passage:
    """With `decoys`, other sentences may hold the very word that is the answer."""
    chance = random.Random(f"{split} {number}")

    def words() -> dict[str, object]:
        drawn = {name: chance.choice(each.split()) for name, each in _WORDS.items()}
        return {**drawn, "number": chance.randrange(12, 990)}

    planted, facts = words(), _FACTS[split]
    fact, question, answer = (each.format(**planted) for each in facts[number % len(facts)])
    in_the_answer = [each for each in planted.values() if str(each) in answer]
    body: list[str] = []
    while len(body) < sentences - 1:
        filler = chance.choice(_FILLERS).format(**words())
        body += [filler] * (decoys or not any(str(each) in filler for each in in_the_answer))
    body.insert(chance.randrange(sentences), fact)
    return Passage(" ".join(body), fact, question, answer)
