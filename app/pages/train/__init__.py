"""Train: a toy Transformer that learns while the visitor watches."""

from ..page import Page
from .scene import scene

PAGE = Page(
    "train",
    scene,
    layout=["problem settings player curves example"],
    terms="token decoder causal loss accuracy training_step seed layer head weight",
    uses_bundled=False,
)
