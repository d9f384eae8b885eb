"""Running an LSTM over a padded batch."""

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def read_real_tokens(lstm: nn.LSTM, embedded: Tensor, real: Tensor) -> Tensor:
    """The states (B, T, directions · hidden), zero at padding.

    Without packing, the backward direction would read the padding before the sentence.
    """
    if real.all():  # nothing to skip, and the unpacked kernel is several times faster
        return lstm(embedded)[0]
    lengths = real.sum(dim=1).clamp(min=1).cpu()  # a row of padding alone is masked later
    packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(lstm(packed)[0], batch_first=True, total_length=real.shape[1])[0]
