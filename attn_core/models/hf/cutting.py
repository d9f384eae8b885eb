"""A transformers image processor, and which part of a picture it hands to the model."""

from typing import Any

import numpy as np
from PIL import Image
from torch import Tensor

from ...text.patches import WHOLE
from ...text.tokens import Box
from .stock import Unfit


def processed(processor: Any, image: Image.Image, **options: Any) -> Tensor:
    """The pixel values of a batch of one."""
    return processor(images=image, return_tensors="pt", **options)["pixel_values"]


def seen_box(processor: Any, width: int, height: int) -> Box:
    """A processor squeezes the whole picture to a size, or scales it and keeps the middle."""
    if not getattr(processor, "do_center_crop", False):
        return WHOLE
    size, crop = processor.size, processor.crop_size
    if shortest := size.get("shortest_edge"):
        across, down = (int(shortest * side / min(width, height)) for side in (width, height))
    else:
        across, down = size["width"], size["height"]
    left, top = (across - crop["width"]) // 2, (down - crop["height"]) // 2
    right, bottom = left + crop["width"], top + crop["height"]
    return Box(left / across, top / down, right / across, bottom / down)


def check_seen_box(processor: Any) -> None:
    """On pictures whose red tells a pixel's column and whose green its row."""
    shapes = set()
    for width, height in ((420, 260), (300, 510)):
        pixels = np.zeros((height, width, 3), np.uint8)
        pixels[..., 0], pixels[..., 1] = (ramp.round() for ramp in _ramps(WHOLE, width, height))
        got = processed(processor, Image.fromarray(pixels), do_rescale=False, do_normalize=False)
        shapes.add(got.shape)
        expected = _ramps(seen_box(processor, width, height), got.shape[-1], got.shape[-2])
        if len(shapes) > 1 or np.abs(got[0, :2].numpy() - np.stack(expected)).max() > 4:
            raise Unfit(
                "its processor neither squeezes a picture to one size nor crops its middle",
                "它的图片处理器既不是把图片缩放到固定大小，也不是裁取中间部分",
            )


def _ramps(box: Box, width: int, height: int) -> tuple[np.ndarray, ...]:
    """From 0 to 255 across the whole picture, at the centres of this box's pixels."""
    xs = box.left + (np.arange(width) + 0.5) / width * (box.right - box.left)
    ys = box.top + (np.arange(height) + 0.5) / height * (box.bottom - box.top)
    return np.meshgrid(255 * xs, 255 * ys)
