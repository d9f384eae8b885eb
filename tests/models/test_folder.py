import json
import shutil
from pathlib import Path

import pytest

import attn_core as ac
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
        ("config.json", b"[", "damaged"),
        ("tokenizer.json", b"{}", "damaged"),
        ("weights.safetensors", b"1234", "damaged"),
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


@pytest.mark.parametrize("name", ["transformer", "", "x" * 5000, "a\0b", None, ["a"]], ids=range(6))
def test_an_unknown_name_lists_the_bundled_ones(name):
    with pytest.raises(ac.InputError, match="transformer-classifier"):
        ac.load(name)
