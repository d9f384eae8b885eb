"""A transformers tokenizer, with labels cut from the text by offset."""

import copy
import os
import threading
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import regex
from jinja2 import TemplateError

from ...errors import InputError
from ...text.chat import Messages, content_spans, control_tokens
from ...text.tokenizer import Encoded, beginning
from ...text.tokens import Axis, Token

Span = tuple[int, int]

PAIR_SEPARATOR = "\n"
_CONTEXT = 16  # tokens, which decide how the next one is spelled
_BROKEN = "\ufffd"  # what part of a character decodes to
_SURROGATE = regex.compile(r"\p{Cs}")


class HubTokenizer:
    def __init__(self, tokenizer: Any) -> None:
        # Each call reconfigures a fast tokenizer, so it must be ours alone, one thread at a time.
        self.stock = copy.deepcopy(tokenizer)
        self.stock.truncation_side = "right"
        self._lock = threading.RLock()
        added = getattr(self.stock, "added_tokens_decoder", {}).items()
        # Typed or written, these are still no words. A blank to fill in stands for one.
        self._markers = {*self.stock.all_special_ids, *(id_ for id_, each in added if each.special)}
        self._markers -= {self.stock.unk_token_id, self.stock.mask_token_id} - {
            self.stock.bos_token_id,  # GPT-2 has one token for all these
            self.stock.eos_token_id,
        }
        # A template may have markers that the tokenizer does not call special, such as <think>.
        template = str(self.stock.chat_template)
        self._controls = self._markers | {
            id_ for id_, each in added if each.content.strip() and each.content in template
        }
        self._bytewise = not self.stock.is_fast and self.stock.tokenize("é") == [*_bytes("é")]
        if getattr(self.stock, "tgt_lang", "") is None:  # M2M100's reads no target without one
            self.stock.tgt_lang = getattr(self.stock, "src_lang", None)

    def encode(
        self,
        text: str,
        max_tokens: int,
        pair: str | None = None,
        *,
        target: bool = False,
        framed: bool = True,
    ) -> Encoded:
        """A pair's axis holds both texts, with PAIR_SEPARATOR between them.

        `framed` adds the special tokens that the model expects around a text.
        """
        texts = [text] if pair is None else [text, pair]
        starts, more = zip(*(beginning(each, max_tokens) for each in texts), strict=True)
        clean = [_SURROGATE.sub(_BROKEN, start) for start in starts]
        names = ("text_target",) if target else ("text", "text_pair")
        options = dict(zip(names, clean, strict=False))
        options |= {
            "add_special_tokens": framed,
            "return_special_tokens_mask": True,
            "return_offsets_mapping": self.stock.is_fast,
        }
        with self._lock:
            whole = self.stock(**options, verbose=False)
            cut = len(whole["input_ids"]) > max_tokens
            found = self.stock(**options, truncation=True, max_length=max_tokens) if cut else whole
            ids, added = found["input_ids"], found["special_tokens_mask"]
            if len(added) != len(ids):  # ByT5's counts a typed end token twice
                added = self.stock.get_special_tokens_mask(ids, already_has_special_tokens=True)
            pieces = self.stock.convert_ids_to_tokens(ids)

        joined = PAIR_SEPARATOR.join(texts)
        if self.stock.is_fast:
            shifts = [(len(text) + 1) * (which == 1) for which in found.sequence_ids()]
            spans = [
                (a + shift, b + shift)
                for (a, b), shift in zip(found["offset_mapping"], shifts, strict=True)
            ]
        else:
            spans = _searched(
                joined,
                ["" if special else piece for piece, special in zip(pieces, added, strict=True)],
                self.stock.unk_token,
                _bytes if self._bytewise else _folded,
            )
        tokens = tuple(
            Token(piece, "special") if special else self._token(joined, span, id_, piece)
            for id_, piece, special, span in zip(ids, pieces, added, spans, strict=True)
        )
        axis, types = Axis(joined, tokens, cut or any(more)), found.get("token_type_ids", ())
        encoded = Encoded(tuple(ids), axis, tuple(types))
        if len(ids) > 1 and ids[0] == ids[1] and added[0] and not added[1]:
            encoded = encoded.only(range(1, len(ids)))  # the text has the start token already
        later = [at for at, token in enumerate(encoded.axis.tokens) if token.start > len(text)]
        return replace(encoded, second=range(later[0], later[-1] + 1)) if later else encoded

    def encode_chat(
        self, messages: Messages, max_tokens: int, render: Callable[[Messages], str] | None = None
    ) -> Encoded:
        """Its axis holds the whole templated text. What the template adds counts as special."""
        render = render or self.rendered
        encoded = self.encode(render(messages), max_tokens, framed=False)
        spans = content_spans(messages, render) or [(0, len(encoded.axis.text))]
        tokens = tuple(
            token
            if any(start < token.end and token.start < end for start, end in spans)
            else replace(token, kind="special")
            for token in encoded.axis.tokens
        )
        controls = map(self.piece, sorted(self._controls.intersection(encoded.ids)))
        typed = [piece for piece in controls if any(piece in each["content"] for each in messages)]
        axis, remarks = replace(encoded.axis, tokens=tokens), (control_tokens(typed),)
        return Encoded(encoded.ids, axis, is_chat=True, remarks=remarks if typed else ())

    def rendered(self, messages: Messages) -> str:
        try:
            with self._lock:
                return self.stock.apply_chat_template(
                    list(messages), tokenize=False, add_generation_prompt=True
                )
        except TemplateError as error:
            raise InputError(
                f"The model's chat template refuses these messages ({error}). Try it without a "
                "system message, and let user and assistant take turns.",
                f"模型的对话模板不接受这些消息（{error}）。"
                "请试着去掉系统消息，并让 user 和 assistant 轮流发言。",
            ) from error

    def bare(self, word: str, *, target: bool = False) -> list[int]:
        """Its ids, without special tokens around it or a lone mark of a space before it."""
        clean = {"text_target" if target else "text": _SURROGATE.sub(_BROKEN, word[:1000])}
        with self._lock:
            ids: list[int] = self.stock(**clean, add_special_tokens=False)["input_ids"]
        ids = ids[len(ids) > 1 and self.piece(ids[0]) == "▁" :]
        return [] if ids == [self.stock.unk_token_id] and word != self.stock.unk_token else ids

    def written(
        self, before: Sequence[int], ids: Sequence[int], offset: int = 0
    ) -> tuple[str, tuple[Token, ...]]:
        """The text that `ids` add after `before`, and their tokens, placed from `offset` on."""
        before = before[-_CONTEXT:]
        start = self._decode(before)
        whole = self._decode([*before, *ids])
        skipped = len(os.path.commonprefix([start, whole]))
        text, tokens, end = whole[skipped:], [], 0
        for count, id_ in enumerate(ids, start=1):
            piece = self.piece(id_)
            so_far = self._decode([*before, *ids[:count]])[skipped:]
            begin, end = end, max(end, len(os.path.commonprefix([so_far, text])))
            # A token that holds part of a character is labelled with that whole character.
            partial = len(so_far) > end and so_far.endswith(_BROKEN)
            token = self._token(text, (begin, min(len(text), end + partial)), id_, piece)
            silent = id_ in self._markers or id_ in self.stock.all_special_ids
            shifted = replace(token, start=token.start + offset, end=token.end + offset)
            tokens.append(Token(piece, "special") if silent else shifted)
        return text, tuple(tokens)

    def so_far(self, ids: Sequence[int]) -> str:
        """The text of an unfinished answer."""
        return self._decode(ids).rstrip(_BROKEN)

    def candidate(self, id_: int) -> str:
        """A token on its own, as a reader should see it."""
        with self._lock:
            piece = self.piece(id_)
            text = self._decode([id_], special=True)
        if _BROKEN in text:
            return f"[bytes {id_}]"
        if piece.startswith("##") and text.startswith("##"):
            return f"…{text[2:]}"
        return text.strip() or text or " "

    def piece(self, id_: int) -> str:
        with self._lock:
            return self.stock.convert_ids_to_tokens(id_) or f"[{id_}]"

    def _decode(self, ids: Sequence[int], *, special: bool = False) -> str:
        with self._lock:
            if self._bytewise:  # ByT5's own decoding drops a part of a character without a sign
                pieces = self.stock.convert_ids_to_tokens(list(ids), not special)
                return "".join(pieces).encode("latin-1", "replace").decode(errors="replace")
            return self.stock.decode(
                list(ids), skip_special_tokens=not special, clean_up_tokenization_spaces=False
            )

    def _token(self, text: str, span: Span, id_: int, piece: str) -> Token:
        start, end = span
        typed = text[start:end]
        if piece in ("▁", "Ġ") or not typed:  # only the mark of a word's start
            return Token(" ", "text", start, start + (typed == " "))
        if typed.strip():
            start, end = end - len(typed.lstrip()), start + len(typed.rstrip())
        if id_ in self._markers and text[start:end] == piece:
            return Token(piece, "special", start, end)
        unknown = id_ == self.stock.unk_token_id and text[start:end] != piece
        return Token(text[start:end], "unknown" if unknown else "text", start, end)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _bytes(text: str) -> str:
    """As ByT5 spells it: a character for each byte."""
    return _SURROGATE.sub(_BROKEN, text).encode().decode("latin-1")


def _searched(
    text: str, pieces: Sequence[str], unknown: str | None, spelled: Callable[[str], str]
) -> list[Span]:
    """Offsets for a tokenizer that reports none, such as Marian's: find each piece in the text."""
    letters = list(map(spelled, text))
    owners = [index for index, folded in enumerate(letters) for _ in folded] + [len(text)]
    plain, position = "".join(letters), 0
    found: list[Span | None] = []
    for piece in pieces:
        word = regex.sub(r"^(##|▁)|(</w>|@@)$", "", piece)
        word = word if spelled is _bytes else word.lower()
        at = -1 if piece == unknown else plain.find(word, position)
        # Only an unknown piece may stand for the text that was skipped on the way.
        if at < 0 or (plain[position:at].strip() and found[-1:] != [None]):
            found.append(None)
            continue
        position = at + len(word)
        found.append((owners[at], owners[position - 1] + 1 if word else owners[at]))
    spans: list[Span] = []
    for index, span in enumerate(found):
        following = next(
            (each[0] for each in found[index:] if each and each[1] > each[0]), len(text)
        )
        spans.append(span or (spans[-1][1] if spans else 0, following))
    return spans
