// What a view shows while it waits, when it has nothing, and when it fails.

import { href } from "./address.js";
import { ApiError, session } from "./api.js";
import { h } from "./dom.js";
import { spaceLabel } from "./spaces.js";
import { inPlainWords, isOutOfReach } from "./refusals.js";

export const loading = (text = "Loading…") => h("div.state.loading", { role: "status" }, h("i.spinner"), h("span", text));

export const nothing = (title, ...text) => h("div.state", h("h2", title), text.length > 0 && h("p", text));

function outOfReach() {
  const tab = document.querySelector("[data-tab][aria-current]");
  const space = session.spaces[0].name;
  return h(
    "div.state",
    { role: "alert" },
    h("h2", "That space is not open to you"),
    h("p", "It is not shared with your team, or no longer. A personal space needs its person's own login."),
    h("a.button.primary", { href: href(tab.pathname, { space }) }, `Go to ${spaceLabel(space)}`),
  );
}

export function failure(error, retry) {
  if (isOutOfReach(error)) return outOfReach();
  if (!(error instanceof ApiError)) reportError(error);
  if (error.code === "team_gone") return nothing("Out of reach", error.message, " ", h("a", { href: "/admin" }, "See your teams"));
  const title = { unauthorized: "Your login has ended", not_found: "Not found" }[error.code];
  const loginHref = `/login?${new URLSearchParams({ next: location.pathname + location.search })}`;
  return h(
    "div.state",
    { role: "alert" },
    h("h2", title ?? "That did not work"),
    error.code === "unauthorized"
      ? h("a.button.primary", { href: loginHref }, "Log in")
      : [h("p", inPlainWords(error)), h("button", { onclick: () => retry() }, "Try again")],
  );
}
