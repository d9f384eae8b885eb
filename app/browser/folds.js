// @ts-check
// A fold that a visitor opens comes into the window, by as little scrolling as will do.
document.addEventListener("click", ({ target }) => {
  const fold = target instanceof Element && target.closest(".slot .fold > summary")?.parentElement;
  if (fold instanceof HTMLDetailsElement && !fold.open) setTimeout(() => fold.scrollIntoView({ behavior: "smooth", block: "nearest" }));
});
