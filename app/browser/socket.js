// @ts-check
// Asks the server for the address's scene, and passes on the answers that are still of use.
import { address } from "./address.js";
import { BASE, HEARTBEAT, MAX_VALUE, SOCKET_URL } from "./facts.js";
import { browserStorage } from "./storage.js";

/**
 * @typedef {object} Listener
 * @property {() => void} asked
 * @property {(message: object, isCurrent: boolean) => void} received
 * @property {() => void} lost
 */

const KEY = "attn-lab-session";
const LONGEST_RETRY = 2000; // ms
const SILENCE = 3000 * HEARTBEAT; // ms, after which the line counts as dead, as after a laptop's sleep

// The secret by which the server knows this browser's files. It is in no address.
export const SESSION = browserStorage.get(KEY) ?? crypto.getRandomValues(new Uint32Array(5)).join("-");
browserStorage.set(KEY, SESSION); // without storage, files last until the next reload

/** @type {WebSocket} */
let socket;
/** @type {Listener} */
let listener;
let [tab, number, visit, retry, silence] = ["", 0, 0, 0, 0];
/** @type {string[][]} */
let commands = []; // those given while the socket was down

/** @param {Listener} given */
export function connect(given) {
  listener = given;
  socket = new WebSocket(new URL(SOCKET_URL, BASE).href.replace(/^http/, "ws"));
  socket.onopen = () => {
    const waiting = commands;
    commands = [];
    for (const command of waiting.length ? waiting : [[]]) ask(command);
  };
  socket.onmessage = ({ data }) => {
    const { answers, ...message } = JSON.parse(data);
    retry = 0;
    expectNews();
    // The server answers in order, so within a visit each answer is newer than what is shown.
    if (answers?.[1] === visit) listener.received(message, answers[0] === number);
  };
  socket.onclose = reconnect;
  expectNews();
}

function expectNews() {
  clearTimeout(silence);
  silence = setTimeout(reconnect, SILENCE);
}

function reconnect() {
  clearTimeout(silence);
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  listener.lost();
  retry = Math.min(LONGEST_RETRY, 2 * retry + 100);
  setTimeout(() => connect(listener), retry);
}

export const isOpen = () => socket?.readyState === WebSocket.OPEN;

/** @param {string[]} command */
export function ask(command = []) {
  listener?.asked();
  number++;
  if (!isOpen()) return void (command.length && commands.push(command));
  const { page, values } = address();
  const cut = [...values].map(([name, value]) => [name, value.slice(0, 2 * MAX_VALUE + 2)]); // the server says so
  const locale = navigator.language;
  socket.send(JSON.stringify({ number, visit, session: SESSION, tab, page, locale, command, values: Object.fromEntries(cut) }));
}

export const newVisit = () => visit++;

/** @param {string} name Of this tab's Streamlit session. */
export function useTab(name) {
  if (name === tab) return;
  tab = name;
  ask();
}
