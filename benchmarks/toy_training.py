"""The Train page, from the click to its last step."""

import time

from .harness import COMMAND, chromium, new_page, report, serving, settle


def main() -> None:
    rows = []
    with chromium() as browser, serving(COMMAND) as app:
        page = new_page(browser)
        for twin, title in enumerate(("One model", "With its twin")):
            page.goto(f"{app.url}/train?seed={twin}&twin={twin}")
            settle(page)
            start = time.perf_counter()
            page.locator("[data-key=go]").click()
            page.get_by_text("Step 600 of 600").wait_for()
            rows.append([title, f"{time.perf_counter() - start:.1f}"])
    report(["Train, 600 steps", "Seconds"], rows)


if __name__ == "__main__":
    main()
