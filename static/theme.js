// A classic script in <head>, so that a light page never flashes dark.
(() => {
  const [root, KEY] = [document.documentElement, "inkwell-theme"];
  const systemIsLight = matchMedia("(prefers-color-scheme: light)");
  const systemTheme = () => (systemIsLight.matches ? "light" : "dark");
  let chosen;

  function apply() {
    root.dataset.theme = chosen ?? systemTheme();
    document.dispatchEvent(new Event("themechange"));
  }

  function applyStored() {
    try {
      chosen = localStorage.getItem(KEY);
    } catch {
      // Storage is blocked, so a choice lasts for this page.
    }
    apply();
  }

  applyStored();
  systemIsLight.addEventListener("change", apply);
  addEventListener("storage", (event) => event.key === KEY && applyStored());

  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-toggle-theme]")) return;
    const wanted = root.dataset.theme === "light" ? "dark" : "light";
    // Switching back to the system's scheme follows the system again.
    chosen = wanted === systemTheme() ? null : wanted;
    apply();
    try {
      if (chosen) localStorage.setItem(KEY, chosen);
      else localStorage.removeItem(KEY);
    } catch {
      // As above.
    }
  });
})();
