// Plotly, which is fetched once, and draws every figure but the live maps.
import { BASE, PLOTLY_URL } from "./facts.js";

export const CONFIG = { displayModeBar: false, typesetMath: false, doubleClick: false, showTips: false };

let loading = null;

export function loadPlotly() {
  return (loading ??= new Promise((resolve) => {
    const fetchIt = () => {
      const script = Object.assign(document.createElement("script"), { src: new URL(PLOTLY_URL, BASE), onload: resolve });
      script.onerror = () => {
        script.remove();
        setTimeout(fetchIt, 1000); // the server may be restarting
      };
      document.head.append(script);
    };
    fetchIt();
  }));
}
