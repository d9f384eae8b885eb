"""`ac.load` of what only `ac.record` can show."""

import pytest
import torch

import attn_core as ac


def test_it_says_what_each_is_and_what_to_do(tmp_path):
    module = torch.nn.Linear(2, 2)
    torch.save(module.state_dict(), tmp_path / "model.pt")
    (tmp_path / "config.json").write_text('{"n_layer": 2}')
    for given, what in (
        (module, "Linear is a plain PyTorch module"),
        (module.state_dict(), "holds only weights"),
        (tmp_path / "model.pt", "holds only weights"),
        (tmp_path, "has no model_type"),
    ):
        with pytest.raises(ac.InputError, match=f"{what}.*ac.record") as refusal:
            ac.load(given)
        assert "LoRA" not in str(refusal.value)
