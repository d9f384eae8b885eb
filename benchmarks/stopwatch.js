// Runs in the page before the app does. Times a change from the message that reports it, which
// leaves the debounce out, to the frame after the last redraw of what is watched.
window.stopwatch = (() => {
  const QUIET = 700; // milliseconds without work that end a lap
  let lap = null;

  const afterPaint = (then) =>
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = then;
      channel.port2.postMessage(0);
    });

  const send = WebSocket.prototype.send;
  const heard = new WeakSet();
  WebSocket.prototype.send = function (message) {
    if (lap) lap.sent ??= performance.now();
    if (!heard.has(this)) {
      heard.add(this);
      this.addEventListener("message", ({ data }) => {
        if (lap) Object.assign(lap, { bytes: lap.bytes + data.byteLength, busy: performance.now() });
      });
    }
    return send.call(this, message);
  };

  new PerformanceObserver((tasks) => {
    for (const task of lap ? tasks.getEntries() : []) lap.longest = Math.max(lap.longest, task.duration);
  }).observe({ type: "longtask" });

  function arm(selector) {
    const mine = (lap = { bytes: 0, longest: 0, busy: 0 });
    mine.observer = new MutationObserver((changes) => {
      const hit = ({ target }) => (target.closest ? target : target.parentElement)?.closest(selector);
      if (mine.sent && changes.some(hit)) afterPaint(() => (mine.painted = mine.busy = performance.now()));
    });
    const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ["href"] };
    mine.observer.observe(document.body, changes);
  }

  async function result() {
    const running = () => document.querySelector(".stApp").dataset.testScriptState !== "notRunning";
    while (!lap.painted || running() || performance.now() - lap.busy < QUIET) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    lap.observer.disconnect();
    return [lap.painted - lap.sent, lap.bytes, lap.longest];
  }

  return { arm, result, afterPaint };
})();
