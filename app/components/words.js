export default function ({ data, parentElement, setTriggerValue }) {
  let row = parentElement.querySelector(".words");
  if (!row) {
    row = parentElement.appendChild(document.createElement("div"));
    row.className = "words";
  }
  // Buttons are reused, so that the keyboard's focus survives a click.
  while (row.children.length > data.length) row.lastChild.remove();
  data.forEach((word, index) => {
    const button = row.children[index] ?? row.appendChild(document.createElement("button"));
    button.textContent = word.label; // never HTML: it is the user's text
    button.className = word.kind;
    button.title = word.to - word.from > 1 ? `${word.from}–${word.to - 1}` : word.from;
    button.setAttribute("aria-pressed", word.struck);
    button.onclick = () => setTriggerValue("click", [word.from, word.to]);
  });
}
