"""A lesson beside its page. tests/browser/test_course.py does every task by hand."""

import re
from pathlib import Path

import pytest

from attn_core.checks.homework.exercises import EXERCISES
from attn_lab.controls.nodes import Facts
from attn_lab.course import catalogue
from attn_lab.course.facts import CHOICES, FACTS
from attn_lab.pages.navigation import PAGES
from attn_lab.state.models import Models
from attn_lab.state.request import Request
from attn_lab.strings import STRINGS
from reading import Shown, text_of

STOPS = {str(stop): stop for stop in catalogue.stops()}


def opened(name, lang="en", **changes):
    step = STOPS[name].step
    settings = {key: getattr(text, lang) for key, text in step.settings.items()}
    return Shown(step.page, **settings | {"learn": name, "lang": lang} | changes)


def done(shown):
    return "data-done" in shown["check"].attributes


def facts(page, **values):
    request = Request(page, {name: str(value) for name, value in values.items()})
    parts = PAGES[page].scene(request, Models(request))
    found = [part.read() for _, part in parts if isinstance(part, Facts)]
    return {name: value for each in found for name, value in each.items()}


@pytest.mark.parametrize(
    ("page", "states"),
    [
        ("overview", [{}]),
        ("compare", [{"hide2": "boring"}, {"model": "transformer-translator", "map": "cross"}]),
        ("steps", [{}]),
        ("hand", [{}, *({"topic": each} for each in CHOICES["hand"]["topic"])]),
        ("decoder", [{"view": each} for each in CHOICES["decoder"]["view"]]),
        ("train", [{"twin": 1}]),
        ("classify", [{"edit": "Fine.", "explain": 1}]),
        ("translate", [{}, {"view": "local"}]),
        ("heads", [{}]),
    ],
)
def test_a_page_gives_just_the_facts_that_are_listed_for_it(page, states):
    assert {name for state in states for name in facts(page, **state)} == set(FACTS[page])


def test_any_right_way_passes():
    assert done(opened("weights.2", hide2="boring"))
    assert done(opened("weights.2", mask2="hide(10, 11)"))
    assert done(opened("qkv.1", q11=5))
    assert done(opened("qkv.1", k31=9))


def test_a_wrong_way_gets_a_hint_about_that_try():
    assert "Not yet" not in opened("weights.2").text
    assert "Without “music” it is Negative" in opened("weights.2", hide2="music").text
    assert "Words hidden in the second panel: 2" in opened("weights.2", hide2="boring but").text
    assert not done(opened("qkv.1", cut="11,12"))


@pytest.mark.parametrize(
    ("guess", "said"), [("2", "was right"), ("1", "missed"), ("", "The answer to the question")]
)
def test_the_prediction_is_judged_once_the_task_is_done(guess, said):
    assert said in opened("weights.2", hide2="boring", guess=guess).text
    assert said not in opened("weights.2", guess=guess).text


def test_a_step_works_on_another_sentence_and_says_that_it_is_one():
    shown = opened("weights.2", text="The music is lovely, but the story is dull.", hide2="dull")
    assert done(shown) and "You changed the sentence" in shown.text
    assert (
        "You changed"
        not in opened("weights.2", lang="zh", text=STOPS["weights.2"].step.settings["text"].en).text
    )


@pytest.mark.parametrize(
    "name", [name for name, stop in STOPS.items() if "text" in stop.step.settings]
)
@pytest.mark.parametrize("text", ["", "好", "!"])
def test_every_step_copes_with_next_to_no_text(name, text):
    shown = opened(name, text=text)
    assert ("no result to check" in shown.text) == (not text)


def test_a_step_says_why_it_cannot_be_checked():
    assert "another model" in opened("weights.2", model="bilstm-classifier").text
    assert "no result to check" in opened("weights.2", mask2="windw(").text
    assert "on the page “Compare masks”" in Shown("lessons", learn="weights.2").text
    for name in ("weights.3", "", "<b>"):
        assert "no such lesson" in Shown("hand", learn=name).text


@pytest.mark.parametrize("name", STOPS)
def test_show_me_where_leads_to_something(name):
    shown = opened(name)
    first, *inner = STOPS[name].step.where.split()
    keys = {node.attributes.get("key") for node in shown[first].walk()}
    assert keys >= {first, *inner}


def test_the_bundled_course_has_both_languages():
    for stop in STOPS.values():
        step = stop.step
        texts = [step.text, step.task, step.answer, step.question.ask, stop.lesson.title]
        for text in [*texts, *(check.hint for check in step.checks)]:
            assert re.search("[一-鿿]", text.zh) and text.en != text.zh, text


def test_every_term_is_on_a_page_and_in_the_glossary():
    terms = {key[5:] for key in STRINGS if re.fullmatch(r"term\.\w+", key)}
    assert terms == {term for page in PAGES.values() for term in page.terms.split()}
    glossary = Shown("lessons").text
    assert all(STRINGS[f"term.{each}.is"][0] in glossary for each in terms)


@pytest.mark.parametrize(("name", "lang"), [("teaching.md", "en"), ("teaching.zh.md", "zh")])
def test_the_teachers_page_links_every_step_beside_its_right_choice(name, lang):
    page = (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")
    assert set(re.findall(r"learn=([\w.-]+\d)", page)) == set(STOPS)
    for key, stop in STOPS.items():
        question = stop.step.question
        right = getattr(question.choices[question.right - 1], lang)
        assert any(f"learn={key}" in line and right in line for line in page.splitlines()), key


@pytest.mark.parametrize(
    "exercise", [each for each in EXERCISES if not each.nearest_lesson], ids=lambda it: it.name
)
def test_a_lesson_ends_by_naming_its_exercise(exercise):
    last = STOPS[exercise.lesson].lesson.steps[-1]
    assert all(f" {exercise.name}.py" in each for each in last.answer)


def test_overview_invites_only_those_who_are_in_no_lesson():
    assert "first lesson" in text_of(Shown("overview").parts["invitation"])
    assert "invitation" not in opened("weights.1").parts


@pytest.mark.parametrize(
    ("lang", "largest", "needed"), [("en", "worst", "boring"), ("zh", "无聊", "无聊")]
)
def test_the_right_choices_that_depend_on_the_weights_are_right(lang, largest, needed):
    def after(name, **changes):
        step = STOPS[name].step
        return facts(
            step.page, **{key: getattr(text, lang) for key, text in step.settings.items()} | changes
        )

    assert after("soft-and-hard.2", hard2="argmax")["label"] == "positive"
    assert after("bilstm.2", hide2=largest)["label"] == "negative"
    assert (
        after("explanation.1", hide2=needed)["flipped"]
        and after("explanation.1", hide2=needed)["hidden_rank"] <= 2
    )
    assert after("positions.1")["edit_change"] > 50


def test_a_lesson_rounds_a_perplexity_as_its_page_does():
    shown = opened("windows.1", budget=8)
    quoted = re.search(r"against ([\d.]+) with the full", text_of(shown["check"]))[1]
    assert f"against {quoted} with the full" in text_of(shown["result"])
