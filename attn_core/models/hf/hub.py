"""Find a model's files, on this machine or on the Hugging Face Hub.

All of them come from one commit: the cached one if it is whole, or else the newest.
"""

import errno
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import InputError, quoted

Progress = Callable[[str, int, int], None]  # a file's name, its bytes so far, and its size

_ID = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS)
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_VOCABULARIES = (
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "spiece.model",
    "tokenizer.model",
    "sentencepiece.bpe.model",
    "spm.model",
)
PROCESSOR, PROCESSOR_TEMPLATE = "preprocessor_config.json", "chat_template.json"
_CONFIGS = ["config.json", "generation_config.json", "adapter_config.json"]
_TEMPLATE, _WHOLE_VOCABULARY = "chat_template.jinja", "tokenizer.json"
_TOKENIZER_SETTINGS = re.compile(
    r"(tokenizer_config|special_tokens_map|added_tokens)\.json"
    r"|(chat_template|additional_chat_templates/[^/]+)\.jinja"
)
_VOCABULARY_PARTS = re.compile(
    r"[^/]*(vocab|tokenizer|merges|tekken|emoji|byte_maps|word_)[^/]*\.(json|txt)"
    r"|dict\.txt|[^/]+\.(model(\.v\d+)?|spm|codes|tokenizer)"
)


def as_folder(name: object) -> Path | None:
    if name and isinstance(name, str | Path):
        with suppress(OSError, RuntimeError, ValueError):  # not even a possible path
            if (folder := Path(name).expanduser()).is_dir():
                return folder
    return None


def is_id(name: object) -> bool:
    return isinstance(name, str) and bool(_ID.fullmatch(name))


def is_here(name: str, *, tokenizer_only: bool = False) -> bool:
    """Whether it opens without a download. Asks no server."""
    if as_folder(name) or not is_id(name):
        return True
    return _cached(name, weights=not tokenizer_only, tokenizer=tokenizer_only) is not None


def has_vocabulary(folder: Path) -> bool:
    return any((folder / file).is_file() for file in _VOCABULARIES)


def folder_of(name: str, *, weights: bool, tokenizer: bool) -> Path:
    """Where those parts lie. All is downloaded but the weights, which may prove too large."""
    if folder := as_folder(name) or _cached(name, weights=weights, tokenizer=tokenizer):
        return folder
    from huggingface_hub import hf_hub_download, snapshot_download

    with explained(name):
        # This resolves the commit and caches its list of files. Offline, it gives what is cached.
        quiet = _reporting("", lambda *_: None)
        folder = Path(snapshot_download(name, allow_patterns=_CONFIGS, tqdm_class=quiet))
        for file in _tokenizer_files(_listed(name, folder) or []) if tokenizer else ():
            hf_hub_download(name, file, revision=folder.name)
    return folder


def fetch_processor(name: str, folder: Path) -> None:
    """If the model has one."""
    from huggingface_hub import hf_hub_download

    for file in () if as_folder(name) else (PROCESSOR, "processor_config.json", PROCESSOR_TEMPLATE):
        if file in (_listed(name, folder) or ()) and not (folder / file).is_file():
            with explained(name):
                hf_hub_download(name, file, revision=folder.name)


def fetch_weights(name: str, folder: Path, progress: Progress | None) -> None:
    from huggingface_hub import hf_hub_download

    def fetch(file: str) -> None:
        bar = progress and _reporting(file, progress)
        with explained(name):
            hf_hub_download(name, file, revision=folder.name, tqdm_class=bar)

    if _has_weights(folder):
        return
    if as_folder(name):
        listed = [path.name for path in folder.iterdir()]
    elif not (listed := _listed(name, folder) or []):
        with explained(name):
            raise ConnectionError  # or `folder_of` would have left the list
    if not (file := next((each for each in _WEIGHTS if each in listed), None)):
        raise InputError(
            f"{name} has no PyTorch weights (model.safetensors). Use a version that has them.",
            f"{name} 没有 PyTorch 权重（model.safetensors）。请换一个带有权重的版本。",
        )
    if not as_folder(name):  # transformers names the shard that a folder lacks
        fetch_processor(name, folder)  # first, so that a model whose weights are here is whole
        fetch(file)
        for shard in _shards(folder / file):
            fetch(shard)


def _cached(name: str, *, weights: bool, tokenizer: bool) -> Path | None:
    """The cached commit's folder, if it lacks nothing of those parts."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        folder = Path(snapshot_download(name, allow_patterns=[], local_files_only=True))
    except (OSError, ValueError):  # the latter for an id that the Hub would not accept
        return None
    if (listed := _listed(name, folder)) is None:
        # transformers keeps no list. It asks for the template last, and notes if there is none.
        asked = try_to_load_from_cache(name, _TEMPLATE, revision=folder.name)
        listed = [path.name for path in folder.iterdir()]
        listed += [_TEMPLATE] * (asked is None and _tokenizer_files(listed) != [PROCESSOR])
    needed = [file for file in _CONFIGS if file in listed]
    if tokenizer:
        files = _tokenizer_files(listed)
        if not files:
            return None
        if (folder / _WHOLE_VOCABULARY).is_file():  # others' downloads may leave out its parts
            files = list(filter(_TOKENIZER_SETTINGS.fullmatch, files))
        needed += files
    if weights and not ("config.json" in needed and _has_weights(folder)):
        return None
    return folder if all((folder / file).is_file() for file in needed) else None


def _listed(name: str, folder: Path) -> list[str] | None:
    """The files that this commit has on the Hub, if the cache knows them."""
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        return [file.path for file in get_cached_repo_tree(name, revision=folder.name)]
    except errors.CachedRepoTreeNotFoundError:
        return None


def _tokenizer_files(listed: list[str]) -> list[str]:
    """The whole vocabulary comes last, so where it is cached no part of ours is missing."""
    kinds = _TOKENIZER_SETTINGS, _VOCABULARY_PARTS
    files = (file for file in listed if any(kind.fullmatch(file) for kind in kinds))
    found = sorted(files, key=lambda file: file == _WHOLE_VOCABULARY)
    return found or [PROCESSOR] * (PROCESSOR in listed)  # which is a picture's tokenizer


def _has_weights(folder: Path) -> bool:
    first = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
    return first is not None and all((folder / shard).is_file() for shard in _shards(first))


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn the Hub's errors into advice."""
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    try:
        yield
    except errors.GatedRepoError as error:
        raise InputError(
            f"{name} is gated. Accept its terms at huggingface.co/{name}, then run "
            "`hf auth login`.",
            f"{name} 需要授权。请先在 huggingface.co/{name} 接受条款，再运行 `hf auth login`。",
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise no_such_model(name) from error
    except (OSError, httpx.HTTPError, RuntimeError) as error:  # the last is Xet's
        # A mirror answers with a bare 404, which the client reports as a failed connection.
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404:
            raise no_such_model(name) from error
        if getattr(error, "errno", None) in _OF_THE_DISK:
            cause = os.strerror(error.errno)  # type: ignore[union-attr, arg-type]
            raise InputError(
                f"Could not store {name}: {cause}. Make room, or set HF_HOME to another folder.",
                f"无法保存 {name}：{cause}。请腾出空间，或把 HF_HOME 设为别的文件夹。",
            ) from error
        raise InputError(
            f"Could not get {name} from Hugging Face ({type(error).__name__}). Check the network "
            "and the id's spelling, and try again. Or set HF_ENDPOINT to a mirror, or give a "
            "folder that holds the model.",
            f"无法从 Hugging Face 获取 {name}（{type(error).__name__}）。"
            "请检查网络和名称拼写后重试；"
            "也可以把 HF_ENDPOINT 设为镜像站，或改用存有该模型的文件夹。",
        ) from error


def no_such_model(name: object) -> InputError:
    from ...assets import BUNDLED

    shown, names = quoted(str(name)), ", ".join(BUNDLED)
    return InputError(
        f"There is no model {shown}. Give a folder, a public Hugging Face id such as "
        f"openai-community/gpt2, or one of: {names}.",
        f"找不到模型 {shown}。请给出文件夹、公开的 Hugging Face 名称"
        f"（如 openai-community/gpt2），或以下之一：{names}。",
    )


def _shards(path: Path) -> list[str]:
    if not path.name.endswith(".index.json"):
        return []
    return sorted(set(json.loads(path.read_text(encoding="utf-8"))["weight_map"].values()))


def _reporting(file: str, progress: Progress) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(file, int(self.n), int(self.total or 0))

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without these two, Xet makes a second bar, and the two report in turns."""

        set_transfer_postfix_str = update_transfer

        def set_postfix_str(self, *_: Any, **__: Any) -> None:
            pass

    return Bar
