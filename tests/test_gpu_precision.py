"""Apple's GPU has no float64. These tests run on the CPU, and refuse it as that GPU would."""

import numpy as np
import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves
from torch.utils.weak import WeakIdKeyDictionary

import attn_core as ac
import tiny
from planted import PLANTED

TEXT, OTHER = "the food was good", "a very bad day"


class AppleGpu(TorchFunctionMode):
    """Takes a tensor to be on the GPU unless it came through `cpu()` or was made on the CPU."""

    def __init__(self):
        super().__init__()
        self.on_cpu = WeakIdKeyDictionary()

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        result, given = function(*arguments, **keywords or {}), tree_leaves((arguments, keywords))
        if function is Tensor.cpu:
            result, stays = result.clone(), True
        else:
            moves = any(isinstance(each, torch.device) for each in given)
            stays = not moves and all(each in self.on_cpu for each in tensors(given))
        for each in tensors(tree_leaves(result)):
            if stays:
                self.on_cpu[each] = True
            elif each.dtype == torch.float64:
                raise TypeError(f"{function.__name__} needs float64 on the GPU")
        return result


def tensors(values):
    return [each for each in values if isinstance(each, Tensor)]


def test_the_simulated_gpu_refuses_float64_and_the_cpu_beside_it_does_not():
    weights = torch.ones(2)
    with AppleGpu():
        assert (2 * weights).cpu()[0].double().item() == 2
        for use in (weights.double, lambda: torch.tensor(np.ones(2)).to(weights.device)):
            with pytest.raises(TypeError, match="float64"):
                use()


@pytest.mark.parametrize(
    "name",
    [
        *("transformer-classifier", "bert", "bert-mlm", "bert-tagger", "bert-answers"),
        *("gpt2", "llama", "t5"),
    ],
)
def test_runs_and_experiments(name):
    model = tiny.any_model(name)
    text = "the food was <mask>" if name == "bert-mlm" else TEXT
    more = {"bert-answers": {"pair": OTHER}, "t5": {"target": OTHER}}.get(name, {})
    with AppleGpu():
        trace = model.run(text, mask="own & window(2)", hard=True, seed=1, detail=True, **more)
        effects = ac.head_effects(model, text, **more)
        links = ac.link_effects(model, text, **more)
    assert trace.prediction.label or trace.prediction.steps
    assert effects["effect"].any() and len(links)


@pytest.mark.parametrize("method", ["patch", "mean"])
def test_the_other_ways_to_weigh_a_head(method):
    model = tiny.model("gpt2")
    with AppleGpu():
        assert ac.head_effects(model, TEXT, method=method, against=OTHER)["effect"].any()


@pytest.mark.parametrize("method", ["leave-one-out", "integrated-gradients"])
@pytest.mark.parametrize("name", ["bert", "gpt2"])
def test_importance(name, method):
    model = tiny.model(name)
    with AppleGpu():
        assert ac.importance(model, TEXT, method)["score"].any()


def test_opening_a_model_and_its_perplexity():
    network, tokenizer = tiny.network("gpt2"), tiny.tokenizer()
    with AppleGpu():
        model = ac.load(network, tokenizer=tokenizer)
        assert not model.read_only
        assert ac.perplexity(model, [TEXT, OTHER]) > 1


def test_a_long_chat():
    model, chat = tiny.chat_model(), [{"role": "user", "content": "The food was good. " * 60}]
    with AppleGpu():
        trace = model.run(chat, max_new_tokens=2)
        assert ac.importance(model, chat, "attention", unit="sentence", target="a")["score"].any()
    assert trace["decoder"].kept


@pytest.mark.parametrize("name", PLANTED)
def test_recording_and_checking_a_module(name):
    case = PLANTED[name]
    module = case.module(True).eval()
    with AppleGpu():
        assert ac.check_masks(module, *case.inputs, **case.asked).problems


def test_attend_names_a_mask_of_numbers_before_it_moves_it():
    q = torch.ones(2, 3)
    with AppleGpu(), pytest.raises(ac.InputError, match="must be bool"):
        ac.attend(q, q, q, np.eye(2))
