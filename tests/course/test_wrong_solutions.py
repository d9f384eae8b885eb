"""Every control of a step's page, alone and on top of the solution: no "Done" may be untrue."""

from dataclasses import replace
from functools import partial

import pytest

from acting import after
from attn_lab.controls.nodes import Again, Node
from attn_lab.course import catalogue
from attn_lab.pages import showing
from attn_lab.pages.lessons import judging, strip
from attn_lab.shared import store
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
    "rotary.1": (
        {"query_at": "2", "both": "5"},
        lambda f: f["both_moved"] and round(f["score"], 2) == 2.38,
    ),
    "rotary.2": (
        {"shift": "100"},
        lambda f: f["shift"] and f["same_as_unchanged"] and abs(f["perplexity_ratio"] - 1) < 1e-3,
    ),
    "rotary.3": ({"stretch": "8"}, lambda f: f["perplexity"] >= 1.5 * f["plain_perplexity"]),
    "cache.1": ({"step": "6"}, lambda f: (f["step_keys"], f["step_scores"]) == (1, 6)),
    "cache.2": (
        {"cached": "0"},
        lambda f: not f["cached"] and f["same"] and (f["keys_without"], f["keys_with"]) == (21, 6),
    ),
    "cache.3": ({"step": "4"}, lambda f: f["same"] and f["bytes"] == f["keys"] * 3072),
    "groups.1": ({"key_heads": "1"}, lambda f: f["group"] == f["different_maps"] == 4),
    "groups.2": ({"cache_key_heads": "8"}, lambda f: f["calculator_bytes"] == 2**29),
    "groups.3": (
        {"head": "3"},
        lambda f: (
            f["layer"] == 0 and f["head"] in (3, 4) and (f["key_heads"], f["group"]) == (2, 3)
        ),
    ),
    "windows.1": (
        {"budget": "8"},
        lambda f: f["tokens"] - f["dropped"] == f["budget"] < f["tokens"],
    ),
    "windows.2": ({"budget": "4"}, lambda f: f["budget"] == 4 and f["dropped"]),
    "windows.3": ({"budget": "16"}, lambda f: 16 <= f["budget"] < f["tokens"]),
    "flash.1": ({"tile": "3"}, lambda f: f["rescaled"] and f["maximum"] == 4),
    "flash.2": ({"tile_size": "1", "tile": "8"}, lambda f: f["same"] and f["tile_size"] == 1),
    "sparse.1": ({"hard": "sparsemax"}, lambda f: f["zeros"] and f["kept"] > 1),
    "sparse.2": ({"slope": "0.5"}, lambda f: f["slope"] and not f["top_distance"] + f["zeros"]),
    "sparse.3": (
        {"hard2": "sparsemax"},
        lambda f: f["first_largest_weight"] + 10 < f["largest_weight"] < 99.9 and not f["flipped"],
    ),
    "pictures.1": ({"patch": "89"}, lambda f: f["near_share"] > 0 and f["patches"] == 196),
    "pictures.2": (
        {"hide": ",".join(f"{first}..{first + 7}" for first in range(15, 197, 14))},
        lambda f: f["flipped"] and f["hidden_patches"] and f["first_class_left"] < 5,
    ),
    "pictures.3": (
        {"hide": "16,17,21,23..26,36,37,51,53,54"},
        lambda f: f["hidden_share"] > 30 and f["painted_class"] == "palace",
    ),
    "pictures.4": ({"radius": "2"}, lambda f: f["radius"] < 4 and f["window_class"] == "palace"),
}


def marked(names, *marks):
    """A step with a published model downloads it."""
    return [
        pytest.param(
            name, marks=[pytest.mark.real] if "own" in STOPS[name].step.settings else marks
        )
        for name in names
    ]


class Student:
    def __init__(self, name, lang="en"):
        step, self.session = STOPS[name].step, Session()
        settings = {key: getattr(text, lang) for key, text in step.settings.items()}
        if "own" in settings:
            store.bring(store.Source(settings["own"]))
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
            is_long = names & LONG_JOBS or (request.page, names) == ("pictures", {"explain"})
            if names and not is_long and "learn" in then.values:
                found[frozenset(then.values.items())] = then, names
    return found.values()


def test_every_step_has_a_solution_here():
    assert list(STEPS) == list(STOPS)


@pytest.mark.parametrize("name", marked(STOPS, pytest.mark.slow))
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
    assert tried > (10 if "topic" in student.begun.values else 20)


@pytest.mark.parametrize("name", marked(name for name in STOPS if name != "causal.2"))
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


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("name", "changes", "hints"),
    [
        ("rotary.1", {"both": "5"}, ("At distance 4", "距离是 4")),
        ("rotary.1", {"key_at": "4"}, ("2.38 is the highest", "2.38 就是最高")),
        ("rotary.1", {"topic": "cache"}, ("another topic", "不是当前打开的主题")),
        ("rotary.2", {"shift": "20"}, ("The shift is 20", "后移了 20")),
        ("rotary.2", {"shift": "100", "stretch": "2"}, ("back to 1", "调回 1")),
        ("rotary.2", {"view": "cache"}, ("another topic or view", "主题或视图")),
        ("rotary.3", {"shift": "200"}, ("still as the model learned", "仍和模型学到的一样")),
        ("rotary.3", {"stretch": "0.75"}, ("further from 1", "离 1 更远")),
        ("cache.1", {"step": "5"}, ("step 5 of 6", "现在是第 5 步")),
        ("cache.1", {"step": "6", "cached": "0"}, ("on again", "重新打开")),
        ("cache.2", {"step": "1", "cached": "0"}, ("Go to step 6", "回到第 6 步")),
        ("cache.3", {"step": "1"}, ("Go on to step 4", "继续到第 4 步")),
        ("groups.1", {"key_heads": "2"}, ("still 2 key heads", "还有 2 个键头")),
        ("groups.1", {"cache_key_heads": "1"}, ("Drag the slider", "滑块拖到")),
        ("groups.2", {"cache_key_heads": "16"}, ("It takes 1024 MiB", "现在占 1024 MiB")),
        ("groups.2", {"key_heads": "1"}, ("Type into the box", "里输入")),
        ("groups.2", {"cache_tokens": "1024"}, ("does not ask for", "任务以外的设置")),
        ("groups.3", {"head": "2"}, ("other side of the line", "竖线的另一边")),
        ("groups.3", {"layer": "1", "head": "4"}, ("keys of its own", "都有自己的键")),
        ("windows.1", {"budget": "20"}, ("still hold 20", "还能存 20")),
        ("windows.1", {"budget": "8", "text": "Hi."}, ("nothing is dropped", "什么也没有丢")),
        ("windows.2", {"budget": "5"}, ("The budget is 5", "上限是 5")),
        ("windows.3", {"budget": "8"}, ("further right", "再往右拖")),
        ("windows.3", {"budget": "64"}, ("nothing is dropped", "什么也没有丢")),
        ("flash.1", {"tile": "2"}, ("so far is 2", "目前的最大值是 2")),
        ("flash.1", {"tile": "4"}, ("Go back", "往回退")),
        ("flash.1", {"tile_size": "8"}, ("smaller tiles", "选小一些")),
        ("flash.2", {"tile": "4"}, ("A tile has 2 keys", "每块有 2 个键")),
        ("flash.2", {"tile_size": "1", "tile": "7"}, ("tile 7 of 8", "算到第 7 块")),
        ("sparse.1", {"temperature": "0.1"}, ("never exactly 0", "不会恰好是 0")),
        ("sparse.1", {"hard": "top_k", "top": "6"}, ("All six keys", "六个键都")),
        ("sparse.1", {"hard": "sparsemax", "temperature": "0.1"}, ("Only one key", "只剩一个键")),
        ("sparse.2", {"slope": "0.125"}, ("at distance 5", "距离为 5")),
        ("sparse.2", {"slope": "2", "hard": "top_k"}, ("not come from ALiBi", "不是 ALiBi")),
        ("sparse.3", {"hard2": "top_k", "top2": "1"}, ("is hard attention", "这是硬注意力")),
        ("sparse.3", {"hard2": "top_k", "top2": "8"}, ("a smaller k", "把 k 调小")),
        ("sparse.3", {"temperature2": "0.25"}, ("does not ask for", "任务以外的设置")),
    ],
)
def test_a_wrong_solution_in_part_two_gets_a_hint(name, changes, hints, lang):
    student = Student(name, lang)
    parts, _ = student.sees(changing(student.begun, **changes))
    assert not is_done(parts) and hints[lang == "zh"] in text_of(parts["check"])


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
