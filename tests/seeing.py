"""Tiny random models of pictures, and pictures that show where each part of them went."""

import copy
import io
from functools import cache

import numpy as np
import torch
import transformers as hf
from PIL import Image

import attn_core as ac
import tiny

SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 32}
SIZES |= {"patch_size": 8, "intermediate_size": 24, "initializer_range": 0.3}
LABELS = {"id2label": {0: "cat, house cat", 1: "dog", 2: "crane", 3: "crane"}}
SQUEEZES = "ViTImageProcessorPil", {"size": {"height": 32, "width": 32}}
CROPS = "BitImageProcessorPil", {"size": {"shortest_edge": 40}, "crop_size": 32}
DOES_BOTH = "DeiTImageProcessorPil", {"size": {"height": 40, "width": 40}, "crop_size": 32}
FAMILIES = {  # each has 4 × 4 patches
    "vit": ("ViTForImageClassification", SQUEEZES),
    "vit-bare": ("ViTModel", SQUEEZES),
    "deit": ("DeiTForImageClassificationWithTeacher", DOES_BOTH),
    "dinov2": ("Dinov2ForImageClassification", CROPS),
    "dinov2-bare": ("Dinov2Model", CROPS),
    "registers": ("Dinov2WithRegistersForImageClassification", CROPS),
}
TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}:{% for part in m.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}</s>{% endfor %}<s>assistant:"
)


def network(family, **changes):
    network_type = getattr(hf, FAMILIES[family][0])
    torch.manual_seed(0)
    config = network_type.config_class(**SIZES | LABELS | changes, attn_implementation="eager")
    return network_type(config).eval()


def processor(family):
    name, options = FAMILIES[family][1]
    return getattr(hf, name)(**options)


@cache
def model(family):
    return ac.load(network(family), tokenizer=processor(family))


def saved(folder, family):
    network(family).save_pretrained(folder)
    processor(family).save_pretrained(folder)
    return folder


@cache
def chat_processor():
    words = copy.deepcopy(tiny.tokenizer("bytes"))
    words.add_tokens(["<image>", "<fake_token_around_image>", "<global-img>"], special_tokens=True)
    words.chat_template = TEMPLATE
    sizes = {"size": {"longest_edge": 64}, "max_image_size": {"longest_edge": 32}}
    pictures = hf.Idefics3ImageProcessorPil(**sizes)
    return hf.Idefics3Processor(pictures, words, image_seq_len=16, chat_template=TEMPLATE)


def chat_network():
    """A picture is 4 × 4 of its tokens."""
    torch.manual_seed(0)
    config = hf.Idefics3Config(
        text_config=tiny.GROUPED | {"model_type": "llama", "max_position_embeddings": 5000},
        vision_config=SIZES | {"patch_size": 4},
        image_token_id=chat_processor().tokenizer.convert_tokens_to_ids("<image>"),
        **{"scale_factor": 2, "pad_token_id": 0, "initializer_range": 0.3},
        attn_implementation="eager",
    )
    return hf.Idefics3ForConditionalGeneration(config).eval()


@cache
def chat_model():
    return ac.load(chat_network(), tokenizer=chat_processor())


def saved_chat(folder):
    chat_network().save_pretrained(folder)
    chat_processor().save_pretrained(folder)
    return folder


def noise(width=90, height=60, seed=0):
    """Coarse, so that something is left of it once it is scaled down."""
    cells = np.random.default_rng(seed).integers(0, 256, (6, 9, 3), np.uint8)
    return Image.fromarray(cells).resize((width, height), Image.Resampling.NEAREST)


def as_file(image, form="PNG", **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def turned_file(upright, form="JPEG"):
    """As a phone saves it: lying on its side, with a note that says so, and with its maker."""
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretCamera"
    return as_file(upright.transpose(Image.Transpose.ROTATE_90), form, exif=exif, quality=95)
