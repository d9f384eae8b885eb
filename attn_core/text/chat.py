"""A chat: messages, and where their texts stand once a template has been put around them."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..errors import InputError, RunWarning, listed, quoted

ROLES = ("system", "user", "assistant")
NEW_TOKENS = 48  # of an answer, unless told otherwise
_EXAMPLE = '[{"role": "user", "content": "Hello"}]'

Messages = Sequence[Mapping[str, Any]]
Prompt = str | Messages


def is_chat(value: object) -> bool:
    """Or is meant as one."""
    parts = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(each, Mapping) for each in parts)


def chat_of(user: str, system: str | None = None) -> list[dict[str, str]]:
    contents = {"system": system or "", "user": user}
    return [
        {"role": role, "content": content}
        for role, content in contents.items()
        if role == "user" or content.strip()
    ]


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
