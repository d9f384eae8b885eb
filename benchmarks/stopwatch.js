// Runs in the page before the app does. Times a change from the visitor's key or pointer, and from
// the message that reports it, to the frame after the last redraw of what is watched.
window.stopwatch = (() => {
  const QUIET = 500; // milliseconds without work that end a lap
  let lap = null;

  const afterPaint = (then) =>
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = then;
      channel.port2.postMessage(0);
    });

  for (const type of ["keydown", "beforeinput", "pointerdown", "pointermove"]) {
    const begin = ({ timeStamp, buttons }) => lap && buttons !== 0 && (lap.begun ??= timeStamp);
    addEventListener(type, begin, true);
  }

  const send = WebSocket.prototype.send;
  const counted = new WeakSet();
  WebSocket.prototype.send = function (message) {
    if (lap) lap.sent ??= performance.now();
    if (!counted.has(this)) {
      counted.add(this);
      this.addEventListener("message", ({ data }) => {
        if (lap) Object.assign(lap, { bytes: lap.bytes + (data.byteLength ?? data.length), busy: performance.now() });
      });
    }
    return send.call(this, message);
  };

  new PerformanceObserver((tasks) => {
    for (const task of lap ? tasks.getEntries() : []) lap.longest = Math.max(lap.longest, task.duration);
  }).observe({ type: "longtask" });

  function changed(...changes) {
    const mine = lap;
    const hit = ({ target }) => (target.closest ? target : target.parentElement)?.closest(mine.selector);
    if (mine?.sent && changes.some(hit)) afterPaint(() => (mine.painted = mine.busy = performance.now()));
  }
  addEventListener("drawn", changed);
  const observer = new MutationObserver((changes) => changed(...changes));

  function arm(selector) {
    lap = { selector, bytes: 0, longest: 0, busy: 0 };
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  }

  async function result() {
    const running = () =>
      document.querySelector(".stApp").dataset.testScriptState !== "notRunning" ||
      (document.documentElement.dataset.state ?? "settled") !== "settled";
    while (!lap.painted || running() || performance.now() - lap.busy < QUIET) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    observer.disconnect();
    return [lap.painted - lap.begun, lap.painted - lap.sent, lap.bytes, lap.longest];
  }

  return { arm, result, afterPaint };
})();
