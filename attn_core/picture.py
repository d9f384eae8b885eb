"""A user's picture, however it was saved, as upright RGB pixels."""

from __future__ import annotations

import hashlib
import io
import math
import os
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageCms

from .errors import InputError, quoted

MAX_MEGAPIXELS, MAX_MEGABYTES = 80, 100
MAX_RATIO = 500  # of the sides. A model that crops first scales the shorter side up
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".heic", ".heif"),  # so that these get advice, and are not passed over
)

_PREVIEW_PIXELS = 450_000
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")
_GREY = (128, 128, 128)
_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Preview:
    """A small copy for drawing on, without any of the file's metadata. A trace holds one."""

    jpeg: bytes = field(repr=False)
    size: tuple[int, int]  # of the upright original: width and height

    @classmethod
    def of(cls, pixels: Image.Image) -> Preview:
        scale = min(1.0, math.sqrt(_PREVIEW_PIXELS / math.prod(pixels.size)))
        width, height = (max(1, round(side * scale)) for side in pixels.size)
        small, file = pixels.resize((width, height), reducing_gap=2), io.BytesIO()
        small.info = {}
        small.save(file, "JPEG", quality=85)
        return cls(file.getvalue(), pixels.size)

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg), formats=["JPEG"])


@dataclass(frozen=True)
class Picture:
    """What a model reads. A file stays packed, since a photo's pixels take 50 MB or more."""

    digest: str
    preview: Preview = field(repr=False, compare=False)
    pixels: Callable[[], Image.Image] = field(repr=False, compare=False)

    def greyed(self, boxes: Iterable[tuple[float, float, float, float]]) -> Picture:
        """With the pixels in these boxes painted over. They are in fractions of the picture."""
        listed = tuple(map(tuple, boxes))

        def painted(image: Image.Image) -> Image.Image:
            image = image.copy()
            for box in listed:
                left, top, right, bottom = np.multiply(box, image.size * 2).round().astype(int)
                image.paste(_GREY, (left, top, right, bottom))
            return image

        preview = Preview(Preview.of(painted(self.preview.image)).jpeg, self.preview.size)
        digest = f"{self.digest} {_digest(str(listed).encode())}"
        return Picture(digest, preview, lambda: painted(self.pixels()))


def open_picture(given: Any) -> Picture:
    """From a path, a file's bytes or a PIL image."""
    if isinstance(given, Picture):
        return given
    if isinstance(given, Image.Image):
        pixels = _plain(given, _closed).copy()  # its owner may go on to change it
        digest = _digest(str(pixels.size).encode(), pixels.tobytes())
        return Picture(digest, Preview.of(pixels), lambda: pixels)
    if isinstance(given, str | os.PathLike):
        given = _read(os.fsdecode(given))
    if not isinstance(given, bytes):
        raise InputError(
            f"A picture is a file's path or a PIL image, not {quoted(given)}. "
            "For an array, use PIL.Image.fromarray.",
            f"图片应是文件路径或 PIL 图像，不能是 {quoted(given)}。"
            "数组请先用 PIL.Image.fromarray 转换。",
        )
    return Picture(_digest(given), Preview.of(_decoded(given)), partial(_decoded, given))


def is_picture_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _digest(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


def _read(path: str) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(MAX_MEGABYTES * 2**20 + 1)
    except (OSError, ValueError, RuntimeError) as error:  # the others: not even a possible path
        cause = getattr(error, "strerror", None) or "it is no path"
        raise InputError(
            f"Cannot read the picture {quoted(path, 200)}: {cause}. This model reads "
            "pictures, so give it the path of one on this computer.",
            f"无法读取图片 {quoted(path, 200)}：{cause}。"
            "这个模型读的是图片，请给出本机上一张图片的路径。",
        ) from error


def _decoded(content: bytes) -> Image.Image:
    if len(content) > MAX_MEGABYTES * 2**20:
        raise _too_large()
    if content[4:8] == b"ftyp" and any(brand in content[8:32] for brand in _HEIC_BRANDS):
        raise InputError(
            "This is a HEIC photo, which cannot be read here. Export it as JPEG from Photos or "
            "Preview. An iPhone takes JPEG under Settings › Camera › Formats › Most Compatible.",
            "这是一张 HEIC 照片，这里无法读取。请在“照片”或“预览”中把它导出为 JPEG。"
            "iPhone 可在“设置 › 相机 › 格式”里选“兼容性最佳”，直接拍摄 JPEG。",
        )
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except Exception as error:  # each format's reader has errors of its own
        raise _damaged() from error
    return _plain(image, _damaged)


def _plain(image: Image.Image, unreadable: Callable[[], InputError]) -> Image.Image:
    """As a viewer shows it."""
    shorter, longer = sorted(image.size)
    if shorter * longer > MAX_MEGAPIXELS * 10**6:
        raise _too_large()
    if longer > MAX_RATIO * shorter or not shorter:
        raise InputError(
            f"The picture has {image.width:,} × {image.height:,} pixels. One side may be up to "
            f"{MAX_RATIO} times the other. Crop it.",
            f"图片是 {image.width:,} × {image.height:,} 像素，而长边最多是短边的 {MAX_RATIO} 倍。"
            "请先裁剪。",
        )
    if image.mode == "F":
        raise InputError(
            "The picture's pixels are floating-point numbers. Save it with 8 or 16 bits.",
            "图片的像素是浮点数。请把它保存为 8 位或 16 位。",
        )
    try:
        image.load()
        return _as_rgb(_upright(image))
    except Exception as error:
        raise unreadable() from error


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also writes the other notes anew, and fails on a faulty one."""
    turn = None
    with suppress(Exception):  # the pixels may be sound where the notes are not
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        levels = np.asarray(image)
        clear = levels == image.info.get("transparency", -1)
        image = Image.fromarray(np.where(clear, 255, levels.clip(0, 65535) >> 8).astype(np.uint8))
    if image.mode == "CMYK" and (inks := image.info.get("icc_profile")):
        profiles = io.BytesIO(inks), ImageCms.createProfile("sRGB")
        with suppress(ImageCms.PyCMSError):  # it is broken, or is not about inks
            image = ImageCms.profileToProfile(image, *profiles, outputMode="RGB") or image
    if image.has_transparency_data:  # `convert` would show the hidden colour, mostly black
        image, page = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        page.paste(image, mask=image)
        return page
    return image if image.mode == "RGB" else image.convert("RGB")


def _too_large() -> InputError:
    return InputError(
        f"The picture is too large. It may have up to {MAX_MEGAPIXELS} megapixels and "
        f"{MAX_MEGABYTES} MB. Save a smaller copy.",
        f"图片太大：最多 {100 * MAX_MEGAPIXELS:,} 万像素、{MAX_MEGABYTES} MB。请另存一份小一些的。",
    )


def _closed() -> InputError:
    return InputError(
        "The PIL image cannot be read: it is closed, or its file is damaged. Give the file's path, "
        "or use the image inside its `with` block.",
        "无法读取这个 PIL 图像：它已关闭，或文件已损坏。请给出文件路径，或在 `with` 块内使用它。",
    )


def _damaged() -> InputError:
    return InputError(
        "This file is damaged, or is no picture in a format such as JPEG, PNG, WebP or AVIF. "
        "Save or copy it again.",
        "文件已损坏，或者不是 JPEG、PNG、WebP、AVIF 等格式的图片。请重新保存或复制。",
    )
