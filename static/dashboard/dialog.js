// A question that has to be answered first. It needs nothing of the dashboard, so any page can ask one.

import { h } from "./dom.js";

// By then the first click may have put another button under the pointer.
export const isSecondClick = (event) => event.detail > 1;

/** A modal dialog keeps Tab from the page, but lets it leave for the browser's own controls. */
function keepFocusInside(event) {
  if (event.key !== "Tab") return;
  const stops = [...event.currentTarget.querySelectorAll("a[href], button, input, select, textarea, summary")].filter(
    (stop) => !stop.disabled && stop.getClientRects().length,
  );
  if (event.shiftKey) stops.reverse();
  if (event.target !== stops.at(-1)) return;
  event.preventDefault();
  stops[0].focus();
}

/** False after Cancel or Escape. The browser gives the focus back to what had it. */
export function confirmed(title, body, verb) {
  const yes = h(
    "button.primary",
    { value: "yes", onclick: (event) => isSecondClick(event) && event.preventDefault() },
    verb,
  );
  function onkeydown(event) {
    // Enter would press the first button, Cancel. On a tick box it still does.
    if (event.key !== "Enter" || !event.target.matches("input:not([type=checkbox])")) return;
    event.preventDefault();
    yes.click();
  }
  const dialog = h(
    "dialog",
    { "aria-label": title, onkeydown: keepFocusInside },
    h(
      "form.stack",
      { method: "dialog", onkeydown },
      h("h2", title),
      body,
      h("div.row", h("button.push", { value: "no", formnovalidate: true }, "Cancel"), yes),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  // Back leaves the page that the question was about.
  addEventListener("popstate", () => dialog.close("no"), { once: true });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
