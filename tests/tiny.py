"""Tiny random transformers models and tokenizers, built here so that no test needs a download."""

import json
from functools import cache

import sentencepiece
import tokenizers
import torch
import transformers as hf
from tokenizers import decoders, models, normalizers, pre_tokenizers, processors, trainers

import attn_core as ac
import support
from attn_core.assets import BUNDLED

CORPUS = ["The cat sat on the mat, and the food was good.", "a very bad film day!", "菜很好吃，吗?"]
SPECIAL = {
    "pad_token": "<pad>",
    "bos_token": "<s>",
    "eos_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}

COMMON = {
    "vocab_size": 400,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "initializer_range": 0.3,
}
BERT = COMMON | {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 24,
    "max_position_embeddings": 40,
}
GROUPED = BERT | {"num_key_value_heads": 2}
BART = {
    **COMMON,
    **dict.fromkeys(
        ["encoder_layers", "decoder_layers", "encoder_attention_heads", "decoder_attention_heads"],
        2,
    ),
    **{"d_model": 16, "encoder_ffn_dim": 24, "decoder_ffn_dim": 24, "init_std": 0.3},
    **{"decoder_start_token_id": 2, "forced_eos_token_id": None, "max_position_embeddings": 64},
}
T5 = COMMON | {
    "d_model": 16,
    "d_kv": 4,
    "d_ff": 24,
    "num_layers": 2,
    "num_heads": 2,
    "decoder_start_token_id": 0,
}
FAMILIES = {
    "bert": ("BertForSequenceClassification", BERT),
    "bert-mlm": ("BertForMaskedLM", BERT),
    "bert-tagger": ("BertForTokenClassification", BERT),
    "albert": ("AlbertModel", BERT | {"embedding_size": 8}),
    "distilbert": ("DistilBertForSequenceClassification", BERT | {"hidden_dim": 24}),
    "xlm-roberta": ("XLMRobertaForMaskedLM", BERT),
    "modernbert": (
        "ModernBertForSequenceClassification",
        BERT
        | {
            "local_attention": 4,
            "classifier_pooling": "mean",
            "cls_token_id": 1,
            "sep_token_id": 2,
        },
    ),
    "gpt2": ("GPT2LMHeadModel", BERT),
    "gpt2-classifier": ("GPT2ForSequenceClassification", BERT),
    "llama": ("LlamaForCausalLM", GROUPED),
    "qwen2": ("Qwen2ForCausalLM", GROUPED),
    "gemma2": (
        "Gemma2ForCausalLM",
        GROUPED | {"head_dim": 4, "sliding_window": 3, "attn_logit_softcapping": 0.5},
    ),
    "t5": ("T5ForConditionalGeneration", T5),
    "bart": ("BartForConditionalGeneration", BART),
    "bart-classifier": ("BartForSequenceClassification", BART),
    "marian": ("MarianMTModel", BART),
}
READ_ONLY = {"mpnet": ("MPNetModel", BERT | {"pad_token_id": 1})}


def network(family, **changes):
    name, sizes = (FAMILIES | READ_ONLY)[family]
    network_type = getattr(hf, name)
    torch.manual_seed(0)
    config = network_type.config_class(**sizes | changes, attn_implementation="eager")
    return network_type(config).eval()


@cache
def tokenizer(kind="wordpiece"):
    options = {"vocab_size": 300, "special_tokens": list(SPECIAL.values()), "show_progress": False}
    if kind == "wordpiece":
        pieces = tokenizers.Tokenizer(models.WordPiece(unk_token="<unk>"))
        pieces.normalizer, pieces.pre_tokenizer = (
            normalizers.BertNormalizer(),
            pre_tokenizers.BertPreTokenizer(),
        )
        pieces.decoder, trainer = decoders.WordPiece(), trainers.WordPieceTrainer(**options)
    elif kind == "bytes":
        pieces = tokenizers.Tokenizer(models.BPE())
        pieces.pre_tokenizer, pieces.decoder = (
            pre_tokenizers.ByteLevel(add_prefix_space=False),
            decoders.ByteLevel(),
        )
        trainer = trainers.BpeTrainer(
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options | {"vocab_size": 270}
        )
    else:
        pieces = tokenizers.Tokenizer(models.Unigram())
        pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        trainer = trainers.UnigramTrainer(unk_token="<unk>", **options)
    pieces.train_from_iterator(CORPUS, trainer)
    if kind != "bytes":
        pieces.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", "<s> $A </s> $B:1 </s>:1", [("<s>", 1), ("</s>", 2)]
        )
    inputs = ["input_ids", "token_type_ids", "attention_mask"]
    return hf.PreTrainedTokenizerFast(tokenizer_object=pieces, model_input_names=inputs, **SPECIAL)


def marian_tokenizer(folder):
    path = folder / "pieces.spm"
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS),
            model_writer=file,
            vocab_size=40,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    pieces = sentencepiece.SentencePieceProcessor(str(path))
    names = [*map(pieces.id_to_piece, range(len(pieces))), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({name: id_ for id_, name in enumerate(names)}))
    return hf.MarianTokenizer(str(path), str(path), str(folder / "vocab.json"))


@cache
def model(family):
    return ac.load(network(family), tokenizer=tokenizer())


def any_model(name):
    """A bundled model, or a tiny one."""
    return support.model(name) if name in BUNDLED else model(name)


def saved(folder, family, **changes):
    network(family, **changes).save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return folder


@torch.no_grad()
def stock_run(stock, inputs):
    """The stock model's main output, and its maps by our names."""
    output = stock(**inputs, output_attentions=True, use_cache=False)
    if "encoder_attentions" in output:
        layers = {name: output[f"{name}_attentions"] for name in ("encoder", "decoder", "cross")}
    else:
        layers = {"encoder" if output.attentions[0].triu(1).any() else "decoder": output.attentions}
    return output[0][0].numpy(), {name: torch.cat(each).numpy() for name, each in layers.items()}
