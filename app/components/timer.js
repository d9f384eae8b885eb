// Reports the step that is on screen after a pause, so that playing never outruns the browser.
export default function ({ data, parentElement, setTriggerValue }) {
  clearTimeout(parentElement.timer);
  if (data.delay === null) return;
  parentElement.timer = setTimeout(() => {
    if (parentElement.isConnected) setTriggerValue("click", data.step);
  }, data.delay);
}
