import gc

import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

torch.set_num_threads(1)  # the tensors are tiny, and threads only wait for each other


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks through all of torch and transformers


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
