import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

torch.set_num_threads(1)  # the tensors are tiny, and threads only wait for each other


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
