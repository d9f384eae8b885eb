"""Where the bundled files are."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside this package; a checkout keeps them beside it.
ASSETS = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "assets"

MEASUREMENTS = ASSETS / "measurements.json"

BUNDLED = {
    "transformer-classifier": "classification",
    "bilstm-classifier": "classification",
    "transformer-translator": "translation",
    "luong-translator": "translation",
    "rotary-decoder": "language-model",
}


# Not bundled, but offered wherever a picture needs a model.
VIT, SMOLVLM = "google/vit-base-patch16-224", "HuggingFaceTB/SmolVLM-256M-Instruct"
# scikit-learn installs these photos, both under CC BY 2.0. Each has its photographer on Flickr.
PHOTOS = {"china": "danielbuechele", "flower": "vultilion"}


def photo_path(name: str) -> Path:
    return Path(
        str(distribution("scikit-learn").locate_file(f"sklearn/datasets/images/{name}.jpg"))
    )


def model_folder(name: str) -> Path:
    return ASSETS / "models" / name


@cache
def measured() -> dict[str, Any]:
    """The bundled models' test figures, as `python -m attn_core.training measure` wrote them."""
    return json.loads(MEASUREMENTS.read_text(encoding="utf-8"))
