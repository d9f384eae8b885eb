"""Find a model's files, on this machine or on the Hugging Face Hub."""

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
    if tokenizer_only:
        return has_vocabulary(name)
    index = next(filter(None, (local_file(name, file) for file in _WEIGHTS)), None)
    shards = _shards(index) if index else []
    return bool(index) and all(local_file(name, file) for file in ["config.json", *shards])


def has_vocabulary(name: str) -> bool:
    return vocabulary_folder(name) is not None


def vocabulary_folder(name: str) -> Path | None:
    return next((path.parent for file in _VOCABULARIES if (path := local_file(name, file))), None)


def local_file(name: str, file: str) -> Path | None:
    if folder := as_folder(name):
        return folder / file if (folder / file).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # an id that the Hub would not accept
        if isinstance(path := try_to_load_from_cache(name, file), str):
            return Path(path)
    return None


def fetch(name: str, file: str, progress: Progress | None = None) -> Path | None:
    """A file of a model, downloaded if need be. None if the model has no such file."""
    if (path := local_file(name, file)) or as_folder(name):
        return path
    from huggingface_hub import errors, hf_hub_download

    with explained(name):
        try:
            return Path(
                hf_hub_download(name, file, tqdm_class=progress and _reporting(file, progress))
            )
        except errors.EntryNotFoundError as error:
            # A mirror answers with a bare 404, which the client reports as a failed connection.
            status = getattr(getattr(error.__cause__, "response", None), "status_code", None)
            if isinstance(error, errors.RemoteEntryNotFoundError) or status == 404:
                return None
            raise


def fetch_weights(name: str, progress: Progress | None) -> Path:
    """Returns the folder that holds them."""
    if not (here := is_here(name)):
        fetch(name, "generation_config.json")
    for file in _WEIGHTS:
        if path := local_file(name, file) if here else fetch(name, file, progress):
            for shard in _shards(path):
                fetch(name, shard, progress)
            return path.parent
    raise InputError(
        f"{name} has no PyTorch weights (model.safetensors). Use a version that has them.",
        f"{name} 没有 PyTorch 权重（model.safetensors）。请换一个带有权重的版本。",
    )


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
