// A figure's save menu, and the download of what the server sends back.

function createMenu(host) {
  const menu = element(host.frame, "save", "details");
  element(menu, "", "summary").textContent = "↓";
  const list = element(menu, "formats");
  menu.addEventListener("click", (event) => event.stopPropagation());
  menu.addEventListener("mouseleave", () => (menu.open = false));
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));
  menu.addEventListener("toggle", () => {
    list.replaceChildren();
    for (const [suffix, label] of menu.open ? Object.entries(host.data.save.formats) : []) {
      const button = element(list, "", "button");
      button.textContent = label;
      button.onclick = () => {
        menu.open = false;
        host.report("click", { save: suffix });
      };
    }
  });
  return menu;
}

function updateMenu({ menu, data: { save } }) {
  const hidden = !Object.keys(save.formats).length;
  if (menu.hidden !== hidden) menu.hidden = hidden;
  if (menu.firstChild.title !== save.label) menu.firstChild.title = menu.firstChild.ariaLabel = save.label;
}

async function download({ data: { file } }) {
  if (!file || page.saved.has(file.id)) return;
  page.saved.add(file.id);
  let content;
  if (file.figure) {
    await loadPlotly();
    const { data, layout } = await unpack(file.figure);
    const figure = { data, layout: { ...layout, template: TEMPLATES.light }, config: CONFIG };
    const options = { format: file.format, width: layout.width, height: layout.height, imageDataOnly: true };
    const image = await Plotly.toImage(figure, { ...options, scale: file.format === "png" ? file.scale : 1 });
    content = file.format === "png" ? bytes(image) : image;
  } else {
    content = bytes(file.content);
  }
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
