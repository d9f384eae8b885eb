"""Reading and pointing at the app's figures in a browser."""

from playwright.sync_api import expect


def plot(page, key):
    return page.locator(f".st-key-figure-{key} div.plot")


def rows(page, key):
    return plot(page, key).locator(".y2tick text")


def cells(page, key):
    """What a map has drawn, with None for a masked cell."""
    expect(plot(page, key).locator(".hm image").first).to_be_attached()
    return plot(page, key).evaluate(
        "p => p.calcdata[0][0].z.map(r => Array.from(r, v => v >= -1e9 ? v : null))"
    )


def point_at(page, key, row, column):
    """Move the mouse to the middle of a cell, and return that place."""
    expect(plot(page, key).locator(".hm image").first).to_be_attached()
    area = plot(page, key).locator(".nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    down, across = plot(page, key).evaluate(
        "({layout: {meta}}) => meta.tiles ?? [meta.rows.length, meta.columns.length]"
    )
    place = (
        box["x"] + box["width"] * (column + 0.5) / across,
        box["y"] + box["height"] * (row + 0.5) / down,
    )
    page.mouse.move(*place)
    return place


def click_cell(page, key, row, column):
    page.mouse.click(*point_at(page, key, row, column))


def type_sentence(page, text):
    box = page.locator(".st-key-w-text input")
    box.select_text()
    box.press_sequentially(text, delay=10)  # and no Enter: the page must follow by itself


def choose(scope, label, option):
    scope.get_by_role("combobox", name=label).first.click()
    getattr(scope, "page", scope).get_by_role("option", name=option, exact=True).click()


def verdict(trace):
    """A prediction as the page words it."""
    label = trace.prediction.label
    probability = trace.prediction.probabilities[label]
    return label.capitalize() + (">99.9%" if probability >= 0.9995 else f"{probability:.1%}")


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
