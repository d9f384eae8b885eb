"""Every control of a step's page, alone and on top of the solution: no "Done" may be untrue."""

from dataclasses import replace
from functools import partial

import pytest

from acting import after
from attn_lab.controls.nodes import Again, Node
from attn_lab.course import catalogue
from attn_lab.pages import showing
from attn_lab.pages.lessons import judging, strip
from attn_lab.state.request import Request
from attn_lab.state.session import Session
from attn_lab.strings import in_language
from reading import text_of

STOPS = {str(stop): stop for stop in catalogue.stops()}
TYPED = ("", "7", "own & causal", "hide(1)", "This is wonderful.")
LONG_JOBS = {"links", "sweep", "effects"}  # they measure, and change no run


def hiding(*words):
    return tuple({"hide2": each} for each in words)


def writing(*sentences):
    return tuple({"text": each} for each in sentences)


def only_hides(f, count=1):
    return f["hidden_words"] == count and not f["other_cuts"]


# A solution, for both languages or for each, and what its "Done" claims in words.
STEPS = {
    "weights.1": (
        writing("The music is slow, but the story is great.", "这个蛋糕不漂亮，但是很好吃。"),
        lambda f: f["label"] == "positive",
    ),
    "weights.2": (
        hiding("boring", "不"),
        lambda f: only_hides(f) and f["unpooled"] and f["flipped"] and f["label"] == "positive",
    ),
    "soft-and-hard.1": (
        {"temperature2": "10"},
        lambda f: f["largest_weight"] < min(30, f["first_largest_weight"] - 1),
    ),
    "soft-and-hard.2": (
        {"hard2": "argmax"},
        lambda f: f["hard"] and f["first_largest_weight"] < 99.9,
    ),
    "bilstm.1": (
        writing("The story of the film is boring.", "这个故事我觉得很无聊。"),
        lambda f: f["top_share"] > 50,
    ),
    "bilstm.2": (hiding("worst", "无聊"), lambda f: only_hides(f) and f["hidden_rank"] == 1),
    "qkv.1": ({"q11": "4"}, lambda f: f["weight_13"] > 90 and not f["masked"]),
    "qkv.2": ({"v31": "8"}, lambda f: f["output_11"] > 4 and round(f["weight_13"]) == 58),
    "qkv.3": ({"scale": "1"}, lambda f: f["scaled"] and round(f["weight_13"]) == 88),
    "qkv.4": ({"stage": "mix"}, lambda f: f["stage"] == "mix"),
    "padding.1": ({"keys2": "1"}, lambda f: f["padding_tokens"] and not f["padding_weight"]),
    "padding.2": ({"pooling2": "1"}, lambda f: f["padding_tokens"] and f["change"] < 0.01),
    "causal.1": ({"cut": "12,13,23"}, lambda f: f["sees_past"] and f["weight_11"] == 100),
    "causal.2": (
        {"steps": "400"},
        lambda f: f["twin_loss"] < 0.1 and f["twin_accuracy"] < f["accuracy"] - 30,
    ),
    "cross.1": ({"step": "3"}, lambda f: f["jump"] < 0),
    "cross.2": (
        hiding("tea", "茶"),
        lambda f: f["translation_changed"] and f["hidden_words"] and not f["other_cuts"],
    ),
    "cross.3": (
        {"cross_layer": "0", "cross_head": "1"},
        lambda f: f["one_head"] and not f["taught"] and f["agreement"] < 50,
    ),
    "local.1": (
        writing("I met my teacher in the library yesterday.", "我昨天在图书馆见到了我的老师。"),
        lambda f: f["local_differs"],
    ),
    "local.2": (
        {"mask2": "own & window(2)"},
        lambda f: f["window"] and f["longest_link"] and not f["flipped"],
    ),
    "positions.1": ({"positions": "0"}, lambda f: f["reordered"] and f["edit_change"] < 0.01),
    "positions.2": ({"layer": "0", "head": "2"}, lambda f: f["one_head"] and f["previous"] > 50),
    "explanation.1": (
        hiding("beautiful", "美"),
        lambda f: only_hides(f) and f["hidden_rank"] <= 2 and f["change"] < 5,
    ),
    "explanation.2": ({"explain": "1"}, lambda f: f["explained"]),
}


class Student:
    def __init__(self, name, lang="en"):
        step, self.session = STOPS[name].step, Session()
        settings = {key: getattr(text, lang) for key, text in step.settings.items()}
        self.begun = Request(step.page, settings | {"learn": name, "lang": lang})
        solution = STEPS[name][0]
        self.solution = solution if isinstance(solution, dict) else solution[lang == "zh"]
        self.solved = changing(self.begun, **self.solution)

    def sees(self, request):
        """The page's parts beside the lesson, and the facts of that page."""
        scene = partial(showing.parts_of, session=self.session)
        with in_language(request.language):
            page = list(scene(request))
            while any(isinstance(part, Again) for _, part in page):
                page = list(scene(request))
            return dict(strip.beside(request, iter(page), scene)), judging.read(page)

    def says(self, request):
        return text_of(self.sees(request)[0]["check"])

    def is_done(self, request):
        return is_done(self.sees(request)[0])


def changing(request, **values):
    now = {name: each for name, each in {**request.values, **values}.items() if each is not None}
    return replace(request, values=now)


def is_done(parts):
    return "data-done" in parts["check"].attributes


def held_by(control):
    """What a student can leave in it. Of many choices: both ends, and two between."""
    if control.tag == "textarea":
        return TYPED
    if control.tag == "select":
        choices = [each.attributes["value"] for each in control.children]
    elif control.tag == "input":
        choices = [str(each) for each in range(control.attributes.get("max", 1) + 1)]
    else:
        choices = [control.attributes.get("value")]
    return choices if len(choices) < 9 else [choices[at] for at in (0, 1, len(choices) // 2, -1)]


def one_control_away(request, parts):
    """Each address that one control of the page leads to, with the names that it changes."""
    page = [part for name, part in parts.items() if name not in ("lesson", "check")]
    found = {}
    for control in (node for part in page if isinstance(part, Node) for node in part.walk()):
        action = control.attributes.get("action")
        if not action or {"page", "command"} & set(action) or control.tag == "form":
            continue
        for held in held_by(control):
            then = after(request, action, held)
            names = {name for name, _ in then.values.items() ^ request.values.items()}
            if names and not names & LONG_JOBS and "learn" in then.values:
                found[frozenset(then.values.items())] = then, names
    return found.values()


def test_every_step_has_a_solution_here():
    assert list(STEPS) == list(STOPS)


@pytest.mark.slow
@pytest.mark.parametrize("name", STOPS)
def test_no_control_leads_to_a_false_done(name):
    student, claims = Student(name), STEPS[name][1]
    (begun, _), (solved, _) = student.sees(student.begun), student.sees(student.solved)
    assert not is_done(begun) and is_done(solved)
    ways = {*student.solution, "text"} | ({"mask2"} if "hide2" in student.solution else set())
    ways |= {each for each in ("q", "k", "v") if name.startswith("qkv")}
    tried = 0
    for start, page in ((student.begun, begun), (student.solved, solved)):
        for request, names in one_control_away(start, page):
            if request.get("steps") == "600":
                continue  # the solution again, at length
            parts, facts = student.sees(request)
            tried += 1
            if not is_done(parts):
                continue
            assert claims(facts), (request.values, text_of(parts["check"]))
            if not any(each in ways or each.rstrip("123") in ways for each in names):
                assert start is student.solved, (request.values, text_of(parts["check"]))
    assert tried > 20


@pytest.mark.parametrize("name", [name for name in STOPS if name != "causal.2"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_step_is_done_by_its_solution_and_not_before(name, lang):
    student = Student(name, lang)
    parts, facts = student.sees(student.solved)
    assert is_done(parts) and STEPS[name][1](facts) and not student.is_done(student.begun)


@pytest.mark.parametrize(
    ("name", "solved", "changes", "hint"),
    [
        ("weights.2", True, {"hide1": "boring", "unpool1": "1"}, "first panel says Positive too"),
        ("weights.2", True, {"mask2": "own & window(6)"}, "Other cells are masked"),
        ("qkv.2", True, {"scale": "0"}, "does not ask for"),
        ("qkv.3", False, {"q11": None, "scale": None}, "does not ask for"),
        ("padding.1", False, {"mask2": "own & causal"}, "does not ask for"),
        ("padding.2", False, {"queries1": "0", "pooling1": "0"}, "does not ask for"),
        ("local.2", False, {"mask2": "own & dilated(2)"}, "no plain window"),
        ("causal.1", False, {"cut": "12,13"}, "“like” can still see “tea”"),
    ],
)
def test_a_wrong_solution_gets_a_hint(name, solved, changes, hint):
    student = Student(name)
    request = changing(student.solved if solved else student.begun, **changes)
    assert not student.is_done(request) and hint in student.says(request)


def test_one_click_puts_the_other_settings_back_and_keeps_the_solution():
    student = Student("qkv.3")
    request = changing(student.solved, q11="1", cut="12")
    check = student.sees(request)[0]["check"]
    (button,) = (node for node in check.walk() if node.attributes.get("key") == "back")
    assert after(request, button.attributes["action"]) == student.solved


def test_a_setting_that_changes_nothing_in_the_answer_is_not_in_the_way():
    student = Student("weights.2")
    assert student.is_done(changing(student.solved, layer="0", unit="words", positions2="1"))


def test_the_sentence_that_any_action_pins_is_no_try():
    student = Student("qkv.1")
    assert "Not yet" not in student.says(changing(student.begun, text="Any", guess="1"))


@pytest.mark.slow
def test_a_training_that_was_done_stays_done():
    student = Student("causal.2")
    steps = range(0, 601, 20)
    done = [student.is_done(changing(student.begun, steps=str(each))) for each in steps]
    assert done == sorted(done) and done[-1]
