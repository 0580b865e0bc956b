// Asking before a change, and telling how it went.

import { redraw } from "./address.js";
import { isSecondClick } from "./dialog.js";
import { h } from "./dom.js";
import { refusal } from "./refusals.js";

export { confirmed } from "./dialog.js";

const toasts = document.getElementById("toasts");

export function toast(text, { bad = false, action, long = bad || action } = {}) {
  const note = h(bad ? "div.toast.bad" : "div.toast", h("span", text), action);
  action?.addEventListener("click", (event) => isSecondClick(event) || note.remove());
  toasts.replaceChildren(note);
  const leave = () => (note.matches(":hover, :focus-within") ? setTimeout(leave, 2000) : note.remove());
  setTimeout(leave, long ? 12_000 : 4000);
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.closest("input, textarea, dialog")) return;
  toasts.querySelector("button")?.click();
});

/** A button that acts once, and reports a failure. If the page was out of date, it is drawn anew. */
export function actionButton(selector, label, action) {
  async function onclick(event) {
    if (button.ariaDisabled || isSecondClick(event)) return;
    button.ariaDisabled = "true";
    try {
      await action();
    } catch (error) {
      const { text, stale } = refusal(error);
      toast(text, { bad: true });
      if (stale) await redraw();
    }
    button.ariaDisabled = null;
  }
  const button = h(selector, { type: "button", onclick }, label);
  return button;
}
