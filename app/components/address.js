export default function ({ data }) {
  const url = new URL(window.location.href);
  url.search = data.query;
  window.history.replaceState(window.history.state, "", url);
  const lang = data.language === "zh" ? "zh-CN" : "en";
  if (document.documentElement.lang !== lang) document.documentElement.lang = lang; // restyles all
}
