"""Reading what a scene shows, without Streamlit or a browser."""

from attn_lab import wire
from attn_lab.nodes import Again, Figure, Node
from attn_lab.scenes import commands, pages
from attn_lab.state.desk import Desk
from attn_lab.state.request import SHARED, Request

TYPED = list(pages.OF_A_SENTENCE)


class Shown:
    """A page's parts, once its scene has nothing more to add."""

    def __init__(self, page, desk=None, /, **values):
        self.page, self.desk, self.values = page, desk or Desk(), values
        self.request = Request(page, {name: str(value) for name, value in values.items()})
        self.parts = {"": Again(0)}
        while any(isinstance(part, Again) for part in self.parts.values()):
            self.parts = dict(pages.show(self.request, self.desk))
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
        return self.doing(commands.carry_out(command, self.request, self.desk))

    def doing(self, action):
        """The page that a plain action leads to."""
        kept = {n: v for n, v in self.values.items() if n in SHARED or "startOver" not in action}
        values = {n: v for n, v in (kept | action.get("put", {})).items() if v is not None}
        return Shown(action.get("page", self.page), self.desk, **values)


def with_file(page, name, content, /, **values):
    desk = Desk()
    return Shown(
        page, desk, **{"trace" if page == "trace" else "file": desk.keep(name, content)}, **values
    )


def text_of(node):
    return node if isinstance(node, str) else "".join(map(text_of, node.children))
