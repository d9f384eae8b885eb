export default function ({ data }) {
  const url = new URL(window.location.href);
  url.search = data.query;
  window.history.replaceState(window.history.state, "", url);
  document.documentElement.lang = data.language === "zh" ? "zh-CN" : "en";
}
