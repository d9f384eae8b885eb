// A fold that a visitor opens comes into the window, by as little scrolling as will do.
document.addEventListener("click", ({ target }) => {
  const fold = target.closest?.(".slot .fold > summary")?.parentElement;
  if (fold && !fold.open) setTimeout(() => fold.scrollIntoView({ behavior: "smooth", block: "nearest" }));
});
