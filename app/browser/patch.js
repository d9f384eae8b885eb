// Makes an element's children match a scene's nodes, touching only what differs.
// A node is a string, [tag, attributes, children], or [tag, attributes, figure], which goes to `showFigure`.

export function patch(parent, nodes, showFigure) {
  const spare = Map.groupBy(parent.childNodes, (child) => child.kind);
  const children = nodes.map((node) => spare.get(kindOf(node))?.shift() ?? create(node, parent));
  for (const rest of spare.values()) rest.forEach((child) => child.remove());
  children.forEach((child, index) => {
    // Moving an element would take the keyboard's focus from it.
    if (parent.childNodes[index] !== child) parent.insertBefore(child, parent.childNodes[index] ?? null);
    update(child, nodes[index], showFigure);
  });
}

function kindOf(node) {
  return typeof node === "string" ? "" : `${node[0]} ${node[1].key ?? node[1].class?.split(" ")[0]}`;
}

function create(node, parent) {
  const space = node[0] === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = typeof node === "string" ? document.createTextNode(node) : document.createElementNS(space, node[0]);
  return Object.assign(child, { kind: kindOf(node), given: {} });
}

function update(child, node, showFigure) {
  if (typeof node === "string") return void (child.data !== node && (child.data = node));
  const [, { action, shows, key, ...attributes }, contents] = node;
  Object.assign(child, { does: action, shows });
  if (key) attributes["data-key"] = key;
  for (const name in child.given) if (!(name in attributes)) child.removeAttribute(name);
  for (const [name, value] of Object.entries(attributes)) {
    if (child.given[name] !== value) child.setAttribute(name, value === true ? "" : value);
  }
  child.given = attributes;
  if (Array.isArray(contents)) patch(child, contents, showFigure);
  else showFigure(child, contents);
}
