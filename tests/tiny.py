"""Tiny random transformers models and tokenizers, built here so that no test needs a download."""

import copy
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
WINDOWED = GROUPED | {"head_dim": 4, "sliding_window": 3}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 8}
GEMMA3 = WINDOWED | {"layer_types": ["sliding_attention", "full_attention"]}
QWEN35 = GROUPED | {
    "head_dim": 16,
    "num_hidden_layers": 4,
    "layer_types": ["linear_attention", "full_attention"] * 2,
    **{"linear_key_head_dim": 4, "linear_value_head_dim": 4},
    **{"linear_num_key_heads": 2, "linear_num_value_heads": 2},
}
SIGLIP = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
SIGLIP |= {"intermediate_size": 8, "image_size": 8, "patch_size": 4}
DEEPSEEK = {"kv_lora_rank": 8, "q_lora_rank": 8, "qk_rope_head_dim": 4, "qk_nope_head_dim": 4}
DEEPSEEK |= {"v_head_dim": 6, "n_routed_experts": 4, "n_group": 2, "topk_group": 1}
DEEPSEEK |= {"first_k_dense_replace": 1, "num_key_value_heads": 4}
FAMILIES = {
    "bert": ("BertForSequenceClassification", BERT),
    "bert-mlm": ("BertForMaskedLM", BERT),
    "bert-tagger": ("BertForTokenClassification", BERT),
    "bert-answers": ("BertForQuestionAnswering", BERT),
    "electra": ("ElectraForPreTraining", BERT | {"embedding_size": 8}),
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
    "mistral": ("MistralForCausalLM", WINDOWED),
    "mixtral": ("MixtralForCausalLM", WINDOWED | {"num_local_experts": 4}),
    "qwen3": ("Qwen3ForCausalLM", GROUPED | {"head_dim": 4}),
    "qwen3-moe": ("Qwen3MoeForCausalLM", GROUPED | EXPERTS | {"num_experts": 4}),
    "qwen3.5": (
        "Qwen3_5ForConditionalGeneration",
        {
            "text_config": QWEN35,
            "vision_config": {"depth": 1, "hidden_size": 8, "intermediate_size": 8}
            | {"num_heads": 2, "out_hidden_size": 16, "num_position_embeddings": 4},
        },
    ),
    "qwen3.5-text": ("Qwen3_5ForCausalLM", QWEN35),
    "gemma3": (
        "Gemma3ForConditionalGeneration",
        {"text_config": GEMMA3, "vision_config": SIGLIP, "mm_tokens_per_image": 4},
    ),
    "gemma3-text": ("Gemma3ForCausalLM", GEMMA3),
    "lfm2": (
        "Lfm2ForCausalLM",
        GROUPED
        | {"num_hidden_layers": 3, "layer_types": ["full_attention", "full_attention", "conv"]},
    ),
    "phi3": ("Phi3ForCausalLM", WINDOWED),
    "gpt-oss": ("GptOssForCausalLM", WINDOWED | {"num_local_experts": 4, "num_experts_per_tok": 2}),
    "deepseek-v3": ("DeepseekV3ForCausalLM", BERT | EXPERTS | DEEPSEEK),
    "glm4": ("Glm4ForCausalLM", GROUPED | {"head_dim": 4}),
    "olmo2": ("Olmo2ForCausalLM", GROUPED),
    "opt": ("OPTForCausalLM", BERT | {"ffn_dim": 24, "word_embed_proj_dim": 16, "init_std": 0.3}),
    "falcon": ("FalconForCausalLM", BERT),
    "t5-bare": ("T5Model", T5),
    "t5-encoder": ("T5EncoderModel", T5),
    "bart-bare": ("BartModel", BART),
    "t5": ("T5ForConditionalGeneration", T5),
    "bart": ("BartForConditionalGeneration", BART),
    "bart-classifier": ("BartForSequenceClassification", BART),
    "marian": ("MarianMTModel", BART),
}
READ_ONLY = {
    "mpnet": ("MPNetModel", BERT | {"pad_token_id": 1}),
    "deberta": ("DebertaV2ForSequenceClassification", BERT | {"pooler_hidden_size": 16}),
    "gpt-neo": (
        "GPTNeoForCausalLM",
        COMMON
        | {"hidden_size": 16, "num_layers": 2, "num_heads": 4, "max_position_embeddings": 40}
        | {"attention_types": [[["global", "local"], 1]], "window_size": 3},
    ),
    "bloom": ("BloomForCausalLM", BERT),
    "xlm": ("XLMWithLMHeadModel", BERT | {"pad_index": 0, "init_std": 0.3}),
    "xlnet": (
        "XLNetLMHeadModel",
        COMMON | {"d_model": 16, "n_layer": 2, "n_head": 4, "d_inner": 24},
    ),
}
REFUSED = {"longformer": ("LongformerForMaskedLM", BERT | {"attention_window": 4})}


def network(family, **changes):
    name, sizes = (FAMILIES | READ_ONLY | REFUSED)[family]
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


TEMPLATE = (
    "{% for m in messages %}"
    "{% if m.role == 'system' and not loop.first %}{{ raise_exception('System first') }}{% endif %}"
    "<s>{{ m.role }}\n{{ m.content | trim }}</s>\n{% endfor %}<s>assistant"
)


def chat_tokenizer():
    chatting = copy.deepcopy(tokenizer("bytes"))
    chatting.chat_template = TEMPLATE
    return chatting


def chat_network(family="llama"):
    return network(family, max_position_embeddings=5000)


@cache
def chat_model(**options):
    return ac.load(chat_network(), tokenizer=chat_tokenizer(), **options)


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


def saved_chat(folder):
    chat_network().save_pretrained(folder)
    chat_tokenizer().save_pretrained(folder)
    return folder


@torch.no_grad()
def stock_run(stock, inputs):
    """The stock model's main output, and its maps by our names."""
    output = stock(**inputs, output_attentions=True, use_cache=False)
    if "encoder_attentions" in output:
        layers = {name: output[f"{name}_attentions"] for name in ("encoder", "decoder", "cross")}
    else:
        layers = {"encoder" if output.attentions[0].triu(1).any() else "decoder": output.attentions}
    first = output[0] if "end_logits" not in output else torch.stack(output[:2], dim=-1)
    return first[0].numpy(), {name: torch.cat(each).numpy() for name, each in layers.items()}
