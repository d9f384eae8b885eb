// Asks the server for the address's scene, and passes on the answers that are still of use.
import { address, BASE } from "./address.js";
import { MAX_VALUE, SOCKET_URL } from "./facts.js";

const LONGEST_RETRY = 2000; // ms

let [socket, listener, desk] = [null, null, ""];
let [number, visit, retry] = [0, 0, 0];
let commands = []; // those given while the socket was down

export function connect(hears) {
  listener = hears;
  socket = new WebSocket(new URL(SOCKET_URL, BASE).href.replace(/^http/, "ws"));
  socket.onopen = () => {
    const waiting = commands;
    commands = [];
    for (const command of waiting.length ? waiting : [[]]) ask(command);
  };
  socket.onmessage = ({ data }) => {
    const { answers, ...message } = JSON.parse(data);
    retry = 0;
    // The server answers in order, so within a visit each answer is newer than what is shown.
    if (answers[1] === visit) listener.heard(message, answers[0] === number);
  };
  socket.onclose = () => {
    listener.lost();
    retry = Math.min(LONGEST_RETRY, 2 * retry + 100);
    setTimeout(() => connect(hears), retry);
  };
}

export function ask(command = []) {
  listener?.asked();
  number++;
  if (socket?.readyState !== WebSocket.OPEN) return void (command.length && commands.push(command));
  const { page, values } = address();
  const cut = [...values].map(([name, value]) => [name, value.slice(0, 2 * MAX_VALUE + 2)]); // the server says so
  const locale = navigator.language;
  socket.send(JSON.stringify({ number, visit, desk, page, locale, command, values: Object.fromEntries(cut) }));
}

export const newVisit = () => visit++;

export function useDesk(name) {
  if (name === desk) return;
  desk = name;
  ask();
}
