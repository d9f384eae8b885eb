import json
import re
import shutil
from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

import attn_core as ac
from attn_core.assets import model_folder
from attn_core.models.bundled.folder import VERSION, save_model
from support import CLASSIFIERS, TRANSLATORS, output

# Tiny untrained models, as each released version of the format stored them. Never regenerate one.
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(SAMPLES / "model-v1" / "bilstm-classifier", tmp_path / "model"))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.parametrize("name", CLASSIFIERS + TRANSLATORS)
def test_every_version_opens_and_predicts_as_it_did(version, name, tmp_path):
    samples = SAMPLES / f"model-v{version}"
    expected = json.loads((samples / "expected.json").read_text(encoding="utf-8"))[name]
    model = ac.load(samples / name)
    save_model(model, tmp_path)
    for each in (model, ac.load(str(tmp_path))):
        assert output(each.run(**expected["run"])) == pytest.approx(expected["output"], rel=1e-3)
        assert each.unsure_below == expected.get("unsure_below")
        assert each.offers_neutral == ("neutral" in expected)
        if each.offers_neutral:
            found = output(each.with_neutral().run(**expected["run"]))
            assert found == pytest.approx(expected["neutral"], rel=1e-3)


@pytest.mark.parametrize(
    ("file", "content", "says"),
    [
        ("config.json", b'{"format": "attn-lab-model", "version": 99}', "Upgrade"),
        ("config.json", b'{"model_type": "bert"}', "not an Attention Lab model"),
        ("config.json", b"[", "damaged: config.json cannot be read"),
        ("tokenizer.json", b"{}", "damaged: tokenizer.json cannot be read"),
        ("weights.safetensors", b"1234", "damaged: weights.safetensors cannot be read"),
        ("weights.safetensors", None, "has no weights.safetensors"),
    ],
)
def test_a_bad_folder_is_explained(folder, file, content, says):
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_bytes(content)
    with pytest.raises(ac.InputError, match=says):
        ac.load(folder)


def copied(tmp_path, sample):
    return Path(shutil.copytree(SAMPLES / f"model-{sample}", tmp_path / "model"))


def refusal(folder):
    with pytest.raises(ac.InputError) as caught:
        ac.load(folder)
    assert "已损坏" in caught.value.zh
    return str(caught.value)


TWO, THREE, LUONG = "v3/transformer-classifier", "v1/bilstm-classifier", "v2/luong-translator"


@pytest.mark.parametrize(
    ("sample", "key", "value", "says"),
    [
        *(
            (THREE, "calibration", value, f"calibration in config.json must be .*, not {value!r}")
            for value in (-1, 0, "1.5", True, None, float("nan"), float("inf"), 1e-300)
        ),
        (TWO, "calibration", 0, ": calibration in"),
        (TWO, "neutral_calibration", -1, "neutral_calibration in"),
        (THREE, "labels", ["a", "b", "a"], "label 'a' more than once"),
        (THREE, "labels", ["a", "b"], "names 2 classes, and the weights have 3"),
        (THREE, "labels", "abc", "a list of names"),
        (THREE, "labels", [0, 1, 2], "a list of names"),
        (TWO, "labels", ["positive", "negative"], 'must be ."negative", "positive".'),
        (TWO, "focus", {"encoder": [9, 0]}, "focus in"),
        (TWO, "focus", {"cross": [0, 0]}, "focus in"),
        (TWO, "copying", "false", "copying in config.json must be true or false"),
        (TWO, "version", "3", "version in"),
        ("v4/bilstm-classifier", "weights_crc32", None, "weights_crc32 in"),
        (TWO, "network", "gpt", "network in"),
        (TWO, "network", "transformer-translator", "does not fit"),
        (TWO, "sizes", {}, "has no vocabulary"),
        (TWO, "sizes.heads", 1009, "a divisor of the width"),
        (TWO, "sizes.layers", 9, "does not fit.*missing"),
        (THREE, "sizes.max_tokens", 0, "max_tokens in"),
        (LUONG, "sizes.radius", -1, "radius in"),
        (LUONG, "sizes.score", "cosine", "score in"),
        (LUONG, "unsure_below", "0.2", "unsure_below in"),
    ],
)
def test_a_wrong_value_in_the_config_is_named(tmp_path, sample, key, value, says):
    path = copied(tmp_path, sample) / "config.json"
    config = json.loads(path.read_bytes())
    (config["sizes"] if "." in key else config)[key.removeprefix("sizes.")] = value
    path.write_text(json.dumps(config))
    assert re.search(says, refusal(path.parent))


@pytest.mark.parametrize("value", [float("nan"), float("-inf")])
@pytest.mark.parametrize("name", ["classifier.bias", "embedding.scale"])
def test_weights_that_are_no_numbers_are_named(folder, name, value):
    weights = load_file(folder / "weights.safetensors")
    weights[name][-1] = value
    save_file(weights, folder / "weights.safetensors")
    assert re.search(rf"'{name.split('.')[0]}\.\w+' hold NaN", refusal(folder))


@pytest.mark.parametrize("name", ["newly saved", *CLASSIFIERS, *TRANSLATORS])
def test_weights_that_were_zeroed_in_place_are_refused(folder, name):
    if name == "newly saved":
        save_model(ac.load(folder), folder)
    else:
        shutil.copytree(model_folder(name), folder, dirs_exist_ok=True)
    content = (folder / "weights.safetensors").read_bytes()
    (folder / "weights.safetensors").write_bytes(content[:-64] + bytes(64))
    assert "weights.safetensors has changed since it was saved" in refusal(folder)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_another_models_tokenizer_is_refused(tmp_path, version):
    folder = copied(tmp_path, f"v{version}/bilstm-classifier")
    shutil.copy(SAMPLES / f"model-{LUONG}" / "tokenizer.json", folder)
    assert "another model's (it has 120 pieces, and the weights are for 10)" in refusal(folder)


@pytest.mark.parametrize(("sample", "id_"), [(TWO, 5), (THREE, 0)])
def test_so_is_one_of_the_same_size_but_not_its_own_laid_out_anew(tmp_path, sample, id_):
    path = copied(tmp_path, sample) / "tokenizer.json"
    stored = json.loads(path.read_bytes())
    path.write_text(json.dumps(stored, indent=4), newline="\r\n")
    ac.load(path.parent)
    pieces = stored["model"]["vocab"]
    pieces[id_], pieces[-1] = pieces[-1], pieces[id_]
    path.write_text(json.dumps(stored))
    assert "another model's (the weights were trained with other pieces)" in refusal(path.parent)


@pytest.mark.parametrize("name", ["transformer", "", "x" * 5000, "a\0b", None, ["a"]], ids=range(6))
def test_an_unknown_name_lists_the_bundled_ones(name):
    with pytest.raises(ac.InputError, match="transformer-classifier"):
        ac.load(name)
