import pytest
from streamlit.testing.v1 import AppTest

from attn_lab import router


def script():
    from attn_lab import router

    router.main()


@pytest.fixture
def visit(monkeypatch):
    """Run a page without a browser, as if opened with these URL parameters."""

    def open_page(name, **parameters):
        monkeypatch.setattr(router, "PAGES", {name: router.PAGES[name]} | router.PAGES)
        app = AppTest.from_function(script, default_timeout=120)
        app.query_params.update({key: str(value) for key, value in parameters.items()})
        app.run()
        assert not app.exception
        return app

    return open_page
