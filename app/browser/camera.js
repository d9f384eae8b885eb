// @ts-check
// Takes a photo with a computer's camera. A phone has its own screen for that, which a file input opens.
import { language, onChange } from "./address.js";
import { TEXTS } from "./facts.js";
import { say } from "./notices.js";
import { patch } from "./patch.js";
import { send } from "./uploads.js";

const dialog = document.body.appendChild(Object.assign(document.createElement("dialog"), { className: "camera" }));

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLInputElement && target.hasAttribute("capture")) || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  open();
});
onChange(() => dialog.close());

async function open() {
  const button = (/** @type {string} */ value, /** @type {typeof TEXTS.offline} */ texts) => ["button", { value }, [texts[language()]]];
  patch(dialog, [["video", { autoplay: true, playsinline: true }, []], ["form", { method: "dialog" }, [button("take", TEXTS.take_photo), button("cancel", TEXTS.cancel)]]]);
  const [video, take] = [dialog.querySelector("video"), dialog.querySelector("button")];
  const closed = new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  Object.assign(dialog, { returnValue: "" }).showModal();
  take.disabled = true;
  video.onloadeddata = () => Object.assign(take, { disabled: false }).focus();
  let stream;
  try {
    video.srcObject = stream = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: 1280 } } });
  } catch {
    dialog.close();
    return say("upload", TEXTS.no_camera, { dismissible: true });
  }
  await closed;
  const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
  if (dialog.returnValue === "take") {
    canvas.getContext("2d").drawImage(video, 0, 0);
    canvas.toBlob((blob) => send([new File([blob], "photo.jpg")]), "image/jpeg", 0.92);
  }
  for (const track of stream.getTracks()) track.stop();
}
