"""A chat: messages, and where their texts stand once a template has been put around them."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from PIL.Image import Image

from ..errors import InputError, RunWarning, listed, quoted
from ..picture import Picture

ROLES = ("system", "user", "assistant")
NEW_TOKENS = 48  # of an answer, unless told otherwise
_EXAMPLE = '[{"role": "user", "content": "Hello"}]'

_TEXT_PART, _PICTURE_PART = '{"type": "text", "text": …}', '{"type": "image", "image": …}'

Messages = Sequence[Mapping[str, Any]]
Prompt = str | Messages
Input = Prompt | Picture | Image | PathLike[str]  # for a model of pictures, a string is a path


def is_chat(value: object) -> bool:
    """Or is meant as one."""
    parts = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(each, Mapping) for each in parts)


def chat_of(user: str, system: str | None = None, picture: Any = None) -> list[dict[str, Any]]:
    parts = [{"type": "image", "image": picture}, {"type": "text", "text": user}]
    asked = {"role": "user", "content": user if picture is None else parts}
    return [{"role": "system", "content": system}, asked] if system and system.strip() else [asked]


def split_pictures(messages: Any) -> tuple[Any, list[Any]]:
    """Messages whose content is a list of parts, as transformers writes them, with text alone.

    Their pictures come second. Whatever else is amiss stays.
    """
    if not isinstance(messages, list | tuple):
        return messages, []
    plain, pictures = list(messages), []
    for at, message in enumerate(messages):
        parts = message.get("content") if isinstance(message, Mapping) else None
        texts = []
        for part in parts if isinstance(parts, list) else ():
            match part:
                case {"type": "text", "text": str(text)}:
                    texts.append(text)
                case {"type": "image", "image": given} | {"type": "image", "path": given}:
                    pictures.append(given)
                case _:
                    raise InputError(
                        f"A part of a message is {_TEXT_PART} or {_PICTURE_PART}, with a picture "
                        f"on this computer; found {quoted(part)}.",
                        f"消息的一部分应是 {_TEXT_PART} 或 {_PICTURE_PART}，图片须在本机上；"
                        f"收到的是 {quoted(part)}。",
                    )
            plain[at] = {**message, "content": "".join(texts)}
    return plain, pictures


def checked_messages(messages: Any) -> list[dict[str, Any]]:
    for each in messages if isinstance(messages, list | tuple) else [None]:
        if not isinstance(each, Mapping) or not isinstance(each.get("content"), str):
            found = quoted(messages if each is None else each)
            raise InputError(
                f"A chat is a list of messages, each with a role and a string as its content, "
                f"such as {_EXAMPLE}; found {found}.",
                f"对话应是消息的列表，每条消息有 role 和字符串 content，例如 {_EXAMPLE}；"
                f"收到的是 {found}。",
            )
        if each.get("role") not in ROLES:
            raise InputError(
                f"A message's role cannot be {quoted(each.get('role'))}. Use: {', '.join(ROLES)}.",
                f"消息的 role 不能是 {quoted(each.get('role'))}。请使用：{'、'.join(ROLES)}。",
            )
    if messages[-1]["role"] != "user" or not messages[-1]["content"].strip():
        raise InputError(
            "A chat must end with a message from the user that is not empty. "
            "To give the answer yourself, pass it as target.",
            "对话的最后一条必须是用户的消息，且不能为空。若要自己给定回答，请用 target。",
        )
    return [dict(each) for each in messages]


def control_tokens(typed: Sequence[str]) -> RunWarning:
    return RunWarning(
        f"A message holds {listed(typed)}. The model reads that as its control token, not as text, "
        "so it may end the turn or begin another. To keep it text, put a space inside it.",
        f"消息里有 {listed(typed)}。模型把它读作控制词元而不是文字，"
        "所以它可能结束这一轮发言，或开始新的一轮。若要当作文字，请在它中间加一个空格。",
    )


def content_spans(messages: Messages, render: Callable[[Messages], str]) -> list[tuple[int, int]]:
    """Of each message's own text in `render(messages)`. The rest is the template's.

    A search alone could find the message "user" in a marker. So a rendering with stand-ins first
    tells how much the template puts before each message.
    """
    marks = [secrets.token_hex(8) for _ in messages]
    frame = render([{**each, "content": mark} for each, mark in zip(messages, marks, strict=True)])
    text, spans, end = render(messages), [], 0
    for message, mark in zip(messages, marks, strict=True):
        before, shown, after = frame.partition(mark)
        if not shown:
            continue
        content, frame = message["content"].strip(), after
        start = text.find(content, end + len(before))
        if (start := start if start >= 0 else text.find(content, end)) >= 0:
            spans.append((start, end := start + len(content)))
    return spans
