"""Using a scene's controls without a browser, as browser/address.js would."""

from dataclasses import replace

from attn_lab.state.request import ABOUT_ONE_TEXT, SHARED, TYPED_BESIDE


def after(request, action, held=None):
    """The address after an action. `held` is what its control holds."""
    values = {
        name: value
        for name, value in request.values.items()
        if name in SHARED or not action.get("startOver")
    }
    values |= action.get("put", {})
    if name := action.get("into"):
        held = action["among"][int(held)] if "among" in action else held
        values[name] = action["template"].replace("#", held, 1)
        if name == "text":
            values |= dict.fromkeys(set(ABOUT_ONE_TEXT) - set(TYPED_BESIDE))
    if toggle := action.get("toggle"):
        name, items, separator = toggle["name"], toggle["items"], toggle["separator"]
        listed = [each for each in values.get(name, toggle["shown"]).split(separator) if each]
        rest = [each for each in listed if each not in items]
        now = rest if len(rest) < len(listed) else listed + items
        values[name] = separator.join(now) if now or toggle["shown"] else None
    if move := action.get("move"):
        name, among = move["name"], move["among"]
        at = among.index(values[name] if values.get(name) in among else move["shown"])
        values[name] = among[min(max(at + move["by"], 0), len(among) - 1)]
    kept = {name: value for name, value in values.items() if value is not None}
    return replace(request, page=action.get("page", request.page), values=kept)
