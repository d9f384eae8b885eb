// @ts-check
// Lines at the foot of the window, for what the server cannot tell: that it is away, or an upload's fate.
import { language, onChange } from "./address.js";
import { TEXTS } from "./facts.js";
import { patch } from "./patch.js";

const bar = document.body.appendChild(Object.assign(document.createElement("div"), { className: "notices", role: "status" }));
const said = new Map();

// `texts` has one for each language. Null takes the topic's line away.
export function say(topic, texts, options = {}) {
  if (texts) said.set(topic, { texts, ...options });
  else if (!said.delete(topic)) return;
  show();
}

function show() {
  const line = ([topic, { texts, share, dismissible }]) => {
    const progress = share === undefined ? [] : [["progress", { value: share }, []]];
    const close = dismissible ? [["button", { type: "button", "aria-label": TEXTS.dismiss[language()] }, ["✕"]]] : [];
    return ["div", { key: topic }, [texts[language()], ...progress, ...close]];
  };
  patch(bar, [...said].map(line));
}

bar.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && say(target.parentElement.dataset.key, null));
onChange(() => said.size && show());
