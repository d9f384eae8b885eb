"""What a run changes inside the forward pass. Frozen values, without torch."""

from .edits import MODES, PADDING_MASKS
from .intervention import Intervention

__all__ = ["MODES", "PADDING_MASKS", "Intervention"]
