// @ts-check
// Sends the file or the folder that a visitor picks, pastes or drops to their session. server/uploads.py takes it.
import { act } from "./address.js";
import { BASE, LARGEST_UPLOAD, TEXTS, UPLOAD_URL } from "./facts.js";
import { say } from "./notices.js";
import { SESSION } from "./socket.js";

let sending = null;

document.addEventListener("change", ({ target: picker }) => {
  if (!(picker instanceof HTMLInputElement && picker.files?.length)) return;
  const files = [...picker.files];
  picker.value = ""; // so that the same file can be picked again
  picker.closest(".menu")?.removeAttribute("open");
  send(files);
});

// A word processor copies a picture of its text along with that text, which is then what a box wants.
document.addEventListener("paste", (event) => {
  const picture = [...event.clipboardData.files].find(({ type }) => type.startsWith("image/"));
  const isText = event.target instanceof HTMLElement && event.target.matches("textarea, input:not([type=file])") && event.clipboardData.getData("text/plain");
  if (!picture || isText || !document.querySelector("[data-takes-pictures]")) return;
  event.preventDefault();
  send([picture]);
});

// A picture may be dropped anywhere on such a page. The browser would leave the app to show it.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files") || !document.querySelector("[data-takes-pictures]")) return;
    event.preventDefault();
    if (event.dataTransfer.files.length && type === "drop") send([event.dataTransfer.files[0]]);
  });
}

/** @param {File[]} files */
export function send(files) {
  sending?.abort();
  const list = JSON.stringify(files.map((file) => [file.webkitRelativePath || file.name, file.size]));
  const body = new Blob([list, "\n", ...files]);
  if (body.size > LARGEST_UPLOAD) return say("upload", TEXTS.too_large, { dismissible: true });
  const request = (sending = new XMLHttpRequest()); // fetch does not report how much it has sent
  const report = ({ loaded }) => say("upload", TEXTS.sending, { share: loaded / body.size });
  request.open("PUT", new URL(UPLOAD_URL, BASE));
  request.setRequestHeader("attn-lab-session", SESSION);
  request.responseType = "json";
  request.upload.onprogress = report;
  request.onload = request.onerror = () => {
    const { reference, problem } = request.response ?? {};
    const failure = problem ?? TEXTS[request.status === 413 ? "too_large_for_proxy" : "not_sent"];
    if (reference) act({ command: ["open"] }, reference);
    say("upload", reference ? null : failure, { dismissible: true });
  };
  report({ loaded: 0 });
  request.send(body);
}
