"""What the manual of each release promised, and what that release stored, keeps working.

Add a release to these lists, and remove nothing. They hold no name that its manual lacks, since
those may change. test_released_links.py has the URL parameters.
"""

import hashlib
import inspect
import json
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch

import attn_core as ac
import tiny
from attn_core.assets import ASSETS
from attn_core.cli import main
from attn_core.cli.arguments import parser
from attn_lab.course.reading import read_lesson
from support import model

FIRST, SECOND = "77c3031", "e81d8c0"
ATTRIBUTES = {
    FIRST: {
        "ac": "InputError Trace attend importance load load_trace masks plot",
        "ac.InputError('why')": "zh",
        "ac.masks": "anchor block causal dilated full hide own parse prefix window",
        "translator": "maps max_tokens run task",
        "bert": "labels maps max_tokens read_only reads_first_token run task untrained_head",
        "translator.maps['cross']": "heads layers",
        "trace": "detail maps model prediction save source text",
        "trace.prediction": "direction distribution label probabilities score steps text",
        "trace.prediction.steps[0]": "candidates probability token",
        "trace.prediction.steps[0].candidates[0]": "probability token",
        "trace['cross']": "allowed by_word centres key_axis keys queries query_axis weights",
        "trace.source": "characters_read cut",
        "trace['cross'].key_axis.tokens[0]": "end kind label start",
    },
    SECOND: {
        "ac": "alignment check_masks head_effects head_statistics knockout link_effects "
        "perplexity record",
        "ac.masks": "keys queries",
        "translator": "can_answer can_chat can_choose_direction can_classify can_continue "
        "can_explain can_intervene can_judge_pairs can_predict can_rewrite can_show_decoding "
        "focus run_each",
        "trace.intervention": "changes",
        "trace.prediction": "spans",
        "trace['cross']": "by_sentence layers",
        "recording": "calls trace",
        "recording.calls[0]": "allowed layer map name weights",
        "report": "in_language ok problems",
        "report.problems[0]": "cause item key kind layer path query",
    },
}
_SWEEP = "map=None progress=None max_cost=2000000 options"
_OF_A_MAP = "trace name=None layer=-1 head=None *"
# Those before * may be given by position. A default of … is not compared.
ARGUMENTS = {
    FIRST: {
        "ac.attend": "q k v allowed=None",
        "ac.importance": "model text method=… * label=None pair=None",
        "ac.load": "name * tokenizer=None labels=None progress=None",
        "ac.load_trace": "path",
        "ac.masks.anchor": "positions",
        "ac.masks.block": "size",
        "ac.masks.dilated": "step",
        "ac.masks.hide": "positions",
        "ac.masks.parse": "expression",
        "ac.masks.prefix": "length",
        "ac.masks.window": "radius",
        "ac.plot.arithmetic": "trace query key name=None layer=-1 head=0 * language='en'",
        "ac.plot.candidates": "trace * language='en'",
        "ac.plot.class_words": "model texts label * language='en' options",
        "ac.plot.confusion": "labels predictions * language='en'",
        "ac.plot.deletion": "model text * label=None pair=None language='en'",
        "ac.plot.difference": "trace baseline name=None layer=-1 head=None * words=False "
        "language='en'",
        "ac.plot.head_effects": "model text name=None * language='en' options",
        "ac.plot.heads": "trace name=None * language='en'",
        "ac.plot.heatmap": "trace name=None layer=-1 head=None * words=False language='en'",
        "ac.plot.lines": "trace name=None layer=-1 head=None * words=False language='en'",
        "ac.plot.norms": "model trace name=None layer=-1 head=None * words=False language='en'",
        "ac.plot.probabilities": "trace step=None",
        "ac.plot.received": "trace hard=None name=None layer=-1 head=None * words=True "
        "language='en'",
        "ac.plot.rollout": "trace name=None layer=-1 * words=False language='en'",
        "ac.plot.save": "figure path",
        "ac.plot.steps": "trace baseline=None * language='en'",
        "ac.plot.tensor": "trace stage name=None layer=-1 head=0 * language='en'",
        "ac.plot.weights": "values queries keys=None allowed=None * title='' language='en'",
        "trace.save": "path",
        "trace['cross'].by_word": "",
        "translator.run": "text * mask=None hard=False seed=None temperature=None layers=None "
        "mute=None pad_to=None padding=None target=None pair=None direction=None "
        "mode=None max_new_tokens=None detail=False",
        "ac.masks.own.allowed": "queries keys own=None",
    },
    SECOND: {
        "ac.alignment": "model text target=None * top=1 layer=None head=None options",
        "ac.check_masks": "module inputs * causal=False real=None output=None batch_first=True "
        "language='en' keywords",
        "ac.head_effects": f"model text * method='zero' against=None metric=None at=None {_SWEEP}",
        "ac.head_statistics": f"model texts * {_SWEEP}",
        "ac.importance": "model text method=… * unit='word' target=None max_new_tokens=None",
        "ac.knockout": f"model text * queries=None keys window=1 metric=None {_SWEEP}",
        "ac.link_effects": f"model text * metric=None {_SWEEP}",
        "ac.load": "name * neutral=False max_tokens=None",
        "ac.perplexity": "model text options",
        "ac.record": "module * mask=None layers=None heads=None mute=None maps=None only=None "
        "last=None max_megabytes=1024",
        "ac.masks.keys": "positions",
        "ac.masks.queries": "positions",
        "ac.plot.head_effects": "model text=None name=None * options",
        "ac.plot.heatmap": f"{_OF_A_MAP} sentences=None zoom=None hide_special=False",
        "ac.plot.knockout": "frame * language='en'",
        "ac.plot.lines": f"{_OF_A_MAP} hide_special=False",
        "ac.plot.link_effects": "frame * language='en'",
        "translator.run": "text * heads=None draft=None positions=True",
        "translator.run_each": "text changes",
        "trace['cross'].by_sentence": "",
        "recording.trace": "queries keys=None item=0",
        "report.in_language": "language",
    },
}

# Each one's task, and its maps with their layers and heads, the main one first. They may grow.
BUNDLED = {
    "transformer-classifier": ("classification", {"encoder": (6, 12), "pooling": (1, 1)}),
    "bilstm-classifier": ("classification", {"pooling": (1, 1)}),
    "transformer-translator": (
        "translation",
        {"encoder": (3, 4), "decoder": (3, 4), "cross": (3, 4)},
    ),
    "luong-translator": ("translation", {"cross": (1, 1)}),
}
WEIGHING = "scores softmax visible"
BLOCK = f"{WEIGHING} added input joined k mixed projected q source stream v"
DETAIL = {
    "transformer-classifier": {
        "encoder": f"{BLOCK} hidden output positions tokens",
        "pooling": f"{WEIGHING} logits pooled states",
    },
    "bilstm-classifier": {
        "pooling": f"{WEIGHING} alpha logits pooled squashed states tanh tokens w"
    },
    "transformer-translator": {
        "encoder": f"{BLOCK} hidden output positions tokens",
        "decoder": f"{BLOCK} positions tokens",
        "cross": f"{BLOCK} final hidden logits output",
    },
    "luong-translator": {"cross": f"{WEIGHING} final logits"},
}

FILE = (
    "--text-column=2 --label-column=none --encoding=gbk --header=0 --sheet=a "
    "--separator=comma --separator=semicolon --separator=tab --separator=none"
)
CHANGED_MODEL = (
    "--model=a/b --tokenizer=a/b --labels=a,b --mask=causal --mask=cross=full --hard "
    "--hard-maps=encoder,cross --seed=1 --temperature=2 --temperature=cross=2 --layers=0,2 "
    "--mute=0.3,cross:2.1 --padding=keys,pooling --padding=none --mode=local-p"
)
WRITING = "--direction=zh-en --max-new-tokens=3"
MODEL = "--neutral --max-tokens=64"
CHANGES = f"{MODEL} --mask-file=a.npy --heads=0,1 --no-positions"
TABLE = f"{CHANGED_MODEL} {CHANGES} --json --out=a.csv --language=zh"
EXPERIMENT = f"{TABLE} {WRITING} --metric=a --target=a --pair=a --map=cross --max-cost=9"
FLAGS = {
    FIRST: {
        "": "--port=8600 --host=localhost --allow-model=a/b --shared --base-path=/attention",
        "explain good": f"{CHANGED_MODEL} {WRITING} --json --out=a.png --map=cross "
        "--layer=1 --head=1 "
        "--head=mean --words --language=zh --pair=a --target=a --pad-to=9 --detail",
        "batch a.csv": f"{FILE} {CHANGED_MODEL} {WRITING} --out=a.csv --keep=id --label-map=5=good",
        "evaluate a.csv": f"{FILE} {CHANGED_MODEL} --json --label-map=5=good",
        "train a.csv --out=a": f"{FILE} --overwrite --network=bilstm --scratch --epochs=2 --seed=1",
        "train a.csv --out=a --network=bilstm": "--out=b --network=transformer",
    },
    SECOND: {
        "": "--lessons=a",
        "explain good": f"{CHANGES} --sentences --hide-special --chat --system=a --draft=a",
        "batch a.csv": f"{CHANGES} --pair-column=3",
        "evaluate a.csv": f"{CHANGES} --pair-column=3",
        "train a.csv --out=a": "--pair-column=3",
        "sources good": f"{MODEL} --model=a/b --tokenizer=a/b --labels=a,b --system=a --target=a "
        "--max-new-tokens=3 --method=mean-attention --method=leave-one-out --json",
        "effects good": f"{EXPERIMENT} --method=mean --method=patch --against=a --at=-1",
        "knockout good --keys=0": f"{EXPERIMENT} --queries=-1 --keys=1 --window=2",
        "links good": EXPERIMENT,
        "heads a.csv": f"{TABLE} {FILE} --pair-column=3 --map=cross --max-cost=9",
        "align good": f"{TABLE} {WRITING} --target=a --top=2 --layer=1 --head=1 --head=mean",
    },
}

SAMPLES = Path(__file__).parent / "samples"
# A sample stands for the files that users hold, so it is never made anew.
CHECKSUMS = {
    "lesson-v1": "80baa6337752ac87",
    "lesson-v2": "d1a5baf954457cf9",
    "model-v1": "d831a8be28c4bf97",
    "model-v2": "a1b95c357c4d5e48",
    "model-v3": "f68b796fe54a68b7",
    "model-v4": "21a0ea011873498b",
    "model-v5": "5a24b742e4598e62",
    "trace-v1": "0c996f75f756cb65",
    "trace-v2": "a84dfe35a53605d1",
    "trace-v3": "a196c0dd945df617",
}


def of_each_release(promises):
    cases = [(name, each) for promised in promises.values() for name, each in promised.items()]
    ids = [f"{release} {name}" for release in promises for name in promises[release]]
    return pytest.mark.parametrize(("name", "promised"), cases, ids=ids)


@pytest.fixture(scope="module")
def names():
    translator = model("luong-translator")
    layer, x = torch.nn.TransformerEncoderLayer(8, 2, batch_first=True).eval(), torch.randn(2, 5, 8)
    with ac.record(layer) as recording:
        layer(x)
    return {
        "ac": ac,
        "translator": translator,
        "bert": tiny.model("bert"),
        "trace": translator.run("好"),
        "recording": recording,
        "report": ac.check_masks(layer, x, causal=True),
    }


@of_each_release(ATTRIBUTES)
def test_attributes(names, name, promised):
    found = eval(name, names)
    assert [each for each in promised.split() if not hasattr(found, each)] == []


@of_each_release(ARGUMENTS)
def test_arguments_keep_their_names_places_and_defaults(names, name, promised):
    found = inspect.signature(eval(name, names)).parameters
    by_position = promised.partition("*")[0].split()
    positional = [name for name, each in found.items() if each.kind != each.KEYWORD_ONLY]
    assert positional[: len(by_position)] == [each.partition("=")[0] for each in by_position]
    released = dict(each.partition("=")[::2] for each in promised.split() if each != "*")
    assert released.keys() <= found.keys()
    assert released.keys() >= set(positional) - {"options"}  # a new argument is keyword-only
    for argument, each in found.items():
        default = released.get(argument, "…")  # a new argument needs one too
        if default == "…":
            assert each.default is not each.empty or each.kind == each.VAR_KEYWORD, argument
        elif default:
            assert repr(each.default) == default, argument


def test_importance_leaves_one_out_unless_told_otherwise():
    given = model("bilstm-classifier"), "not good"
    frame = ac.importance(*given)
    assert frame.equals(ac.importance(*given, "leave-one-out"))
    assert list(frame) == ["word", "start", "end", "score"]


@pytest.mark.parametrize("method", ["attention", "rollout", "integrated-gradients"])
def test_importance_keeps_its_methods(method):
    assert ac.importance(tiny.model("bert"), "good food", method)["score"].any()


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_name_keeps_its_labels_maps_layers_and_heads(name):
    found, (task, maps) = model(name), BUNDLED[name]
    assert (found.task, list(found.maps)) == (task, list(maps))
    trace = found.run("good", detail=True)
    for map_name, (layers, heads) in maps.items():
        assert found.maps[map_name].layers >= layers and found.maps[map_name].heads >= heads
        stages = {stage for each, _, stage in trace.detail if each == map_name}
        assert stages >= set(DETAIL[name][map_name].split())
    if task == "classification":
        assert list(found.labels) == [*trace.prediction.probabilities] == ["negative", "positive"]
        assert found.max_tokens >= 128
    else:
        assert found.max_tokens >= 64 and found.can_choose_direction and found.can_rewrite
    for mode in ("global", "local-m", "local-p") if name == "luong-translator" else ():
        assert (found.run("good", mode=mode)["cross"].centres is None) == (mode == "global")


@of_each_release(FLAGS)
def test_each_flag_is_still_taken_and_sets_something(name, promised):
    read = parser().parse_args
    for flag in promised.split():
        assert read([*name.split(), flag]) != read(name.split()), flag


def test_the_commands_keep_their_defaults():
    found = parser().parse_args(["train", "a.csv", "--out=a"])
    assert (found.host, found.network, found.seed) == ("127.0.0.1", "transformer", 0)
    found = parser().parse_args(["explain", "good"])
    assert (found.model, found.language) == ("transformer-classifier", "en")


@pytest.mark.parametrize(
    ("command", "flags"),
    [("train", "--work --score --epochs --data"), ("measure", "--only --data")],
)
def test_the_recipes_keep_their_flags(command, flags):
    asking = [sys.executable, "-m", "attn_core.training", command, "--help"]
    assert set(subprocess.check_output(asking, text=True).split()) >= set(flags.split())


def test_the_commands_keep_their_keys_and_columns(capsysbinary):
    def printed(*arguments):
        assert main([*arguments, "--model", "bilstm-classifier"]) == 0
        return capsysbinary.readouterr().out.decode("utf-8-sig")

    def has(found, keys):
        return found.keys() >= set(keys.split())

    explained = json.loads(printed("explain", "good", "--json"))
    assert has(explained, "model text cut prediction words map")
    assert has(explained["prediction"], "label probabilities text direction score")
    assert has(explained["words"][0], "word start end attention")
    assert has(explained["map"], "name layer head queries keys weights allowed")

    reviews = str(ASSETS / "example-reviews.csv")
    scores = json.loads(printed("evaluate", reviews, "--json"))
    assert has(scores, "model scored not_scored cut accuracy macro_f1 most_common_class confusion")
    assert has(scores["classes"]["positive"], "precision recall f1 texts")
    columns = "text,prediction,probability,top_words,label,correct,p_negative,p_positive"
    assert printed("batch", reviews).splitlines()[0] == columns


def test_every_sample_is_listed_and_is_as_it_was_stored():
    def checksum(folder):
        found = hashlib.sha256()
        for path in sorted(folder.rglob("*.*")):
            found.update(path.relative_to(folder).as_posix().encode())
            found.update(path.read_bytes().replace(b"\r\n", b"\n"))  # as git may on Windows
        return found.hexdigest()[:16]

    assert {folder.name: checksum(folder) for folder in SAMPLES.glob("*-v*")} == CHECKSUMS


@pytest.mark.parametrize(
    "path",
    sorted(each for each in SAMPLES.glob("*-v*/*") if each.name != "expected.json"),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_every_sample_opens(path):
    """Each format's own tests check what its samples hold."""
    kind = path.parent.name.partition("-")[0]
    if kind == "lesson":
        assert read_lesson(path).steps
    else:
        trace = ac.load_trace(path) if kind == "trace" else ac.load(path).run("good")
        assert ac.plot.heatmap(trace).data


def test_completion_offers_the_public_names_and_no_others():
    assert "load" in dir(ac) and dir(ac) == sorted(ac.__all__)


def test_the_public_modules_can_be_imported_by_name():
    assert import_module("attn_core.masks") is ac.masks
    assert import_module("attn_core.plot") is ac.plot


def test_an_intervention_is_hashable_and_words_itself_as_the_keywords_that_made_it():
    options = {"mask": "causal", "hard": ["pooling"], "seed": 0, "temperature": 2, "layers": [1]}
    options |= {"heads": [2, 0], "mute": [("encoder", 0, 3)], "padding": ["keys"]}
    trace = model("transformer-classifier").run("good", positions=False, **options)
    assert len({trace.intervention, pickle.loads(pickle.dumps(trace)).intervention}) == 1
    assert trace.intervention.changes() == [
        *("mask encoder: causal", "temperature encoder: 2", "hard: pooling", "seed: 0"),
        *("layers: [1]", "heads: [0, 2]", "mute: encoder:0.3", "padding: ['keys']"),
        "positions: False",
    ]
    local = model("luong-translator").run("好", mode="local-m", layers=[0])
    assert local.intervention.changes() == ["layers: [0]", "mode: local-m"]
