"""Where we rely on what Streamlit does not promise. tests/browser/test_streamlit.py holds each."""

from collections.abc import Mapping

from starlette.types import ASGIApp, Message, Receive, Scope, Send


def without_error_dialogs(app: ASGIApp) -> ASGIApp:
    """While the server is away, Streamlit's dialog would take the keyboard from the text box.

    Its front end has a switch for that, which its server always sends as false.
    """

    async def serve_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def edited(message: Message) -> None:
            if "body" in message:  # the length stays the same
                message["body"] = message["body"].replace(b'Dialogs":false', b'Dialogs":true ')
            await send(message)

        if not scope.get("path", "").endswith("/_stcore/host-config"):
            return await app(scope, receive, send)
        headers = [each for each in scope["headers"] if each[0] != b"accept-encoding"]
        return await app({**scope, "headers": headers}, receive, edited)

    return serve_request


def navigation_style(groups: Mapping[int, str], pages: str) -> str:
    """For streamlit.css: each group's title by its first link's index, and the menu's own."""
    links = ':is([data-testid="stTopNav"], [data-testid="stSidebarNavItems"])'
    titled = (
        f'{links} > :nth-child({at + 1}) {{ --group: "{title}"; --divider: ""; }}'
        for at, title in groups.items()
    )
    return f':root {{ --pages: "{pages}"; }}' + "".join(titled)
