"""Reading what a scene shows, without Streamlit or a browser."""

from attn_lab.controls.nodes import Again, Figure, Node
from attn_lab.pages import commands, showing
from attn_lab.pages.navigation import PAGES
from attn_lab.server import wire
from attn_lab.state.request import SHARED, Request
from attn_lab.state.session import Session

TYPED = [name for name, page in PAGES.items() if page.has_sentence]


class Shown:
    """A page's parts, once its scene has nothing more to add."""

    def __init__(self, page, session=None, /, **values):
        self.page, self.session, self.values = page, session or Session(), values
        self.request = Request(page, {name: str(value) for name, value in values.items()})
        self.parts = {"": Again(0)}
        while any(isinstance(part, Again) for part in self.parts.values()):
            self.parts = dict(showing.show(self.request, self.session))
        self.roots = [part for part in self.parts.values() if isinstance(part, Node)]
        self.nodes = [node for root in self.roots for node in root.walk()]
        wire.encoded(self.roots)  # all of it can travel

    @property
    def text(self):
        return "\n".join(map(text_of, self.roots))

    @property
    def figures(self):
        return sum(isinstance(node.content, Figure) for node in self.nodes)

    def __getitem__(self, key):
        return next(node for node in self.nodes if node.attributes.get("key") == key)

    def button(self, label, within=None):
        nodes = self[within].walk() if within else self.nodes
        return next(node for node in nodes if node.tag == "button" and text_of(node) == label)

    def after(self, *command):
        return self.doing(commands.carry_out(command, self.request, self.session))

    def doing(self, action):
        """The page that a plain action leads to."""
        kept = {n: v for n, v in self.values.items() if n in SHARED or "startOver" not in action}
        values = {n: v for n, v in (kept | action.get("put", {})).items() if v is not None}
        return Shown(action.get("page", self.page), self.session, **values)


def with_file(page, name, content, /, **values):
    session = Session()
    return Shown(
        page,
        session,
        **{"trace" if page == "trace" else "file": session.keep(name, content)},
        **values,
    )


def text_of(node):
    return node if isinstance(node, str) else "".join(map(text_of, node.children))
