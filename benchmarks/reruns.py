"""How many times a model runs when a visitor picks another layer or head."""

from unittest import mock

from streamlit.testing.v1 import AppTest

from attn_core.models.base import Model

from .harness import report

PAGES = ("overview", "compare", "steps", "classify", "translate", "heads")


def _script() -> None:
    from attn_lab import router

    router.main()


def count(page: str) -> tuple[int, int]:
    """The changes made on that page, and the runs that they caused."""
    from attn_lab import router

    with mock.patch.object(router, "PAGES", {page: router.PAGES[page]} | router.PAGES):
        app = AppTest.from_function(_script, default_timeout=120).run()
        keys = [str(box.key) for box in app.selectbox if box.label in ("Layer", "Head")]
        with mock.patch.object(Model, "run", autospec=True, side_effect=Model.run) as run:
            for box in map(app.selectbox, keys):
                assert not box.select(0 if box.value else 1).run().exception
    return len(keys), run.call_count


def main() -> None:
    changes, runs = map(sum, zip(*map(count, PAGES), strict=True))
    report(
        ["Another layer or head", "Changes", "Model runs"], [["Six pages", f"{changes}", f"{runs}"]]
    )


if __name__ == "__main__":
    main()
