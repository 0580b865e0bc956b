// The drafts that this browser has kept: this tab's, and the others that could be meant.

import { href, navigate, redraw } from "../address.js";
import { h } from "../dom.js";
import { confirmed } from "../feedback.js";
import { draftsIn } from "./space.js";

function discard(store) {
  store.clear();
  redraw();
}

export const ownDraftNotice = (store) =>
  store.kept &&
  h(
    "div.notice.row",
    "This is your unsaved draft.",
    h("button.small.push", { type: "button", onclick: () => discard(store) }, "Discard it"),
  );

/** Those of other tabs, and of the entry's earlier versions, since it may have been superseded in mid-draft. */
export async function otherDraftNotices({ entry, supersede, store, space, api }, signal) {
  function offer(from, draft, open) {
    function onclick() {
      from.take(draft);
      open();
    }
    return h(
      "div.notice.row",
      h("span.wrap", `You have another unsaved draft, “${draft.title || "Untitled"}”.`),
      h("button.small.push", { type: "button", onclick }, "Continue it"),
    );
  }
  const notices = store.others().map((draft) => offer(store, draft, redraw));
  if (!entry) return notices;
  const { versions = [entry] } = entry.supersedes ? await api.get(`/entries/${entry.id}/history`, {}, signal) : {};
  for (const { id } of versions) {
    for (const mode of id === entry.id ? [!supersede] : [false, true]) {
      const from = draftsIn(space, id, { supersede: mode });
      const open = () => navigate(href(`/entries/${id}/edit`, { supersede: mode }), { replace: true });
      notices.push(...[from.kept, ...from.others()].filter(Boolean).map((draft) => offer(from, draft, open)));
    }
  }
  return notices;
}

export function cancelLink(store, address) {
  async function onclick(event) {
    if (!store.isDirty()) return;
    event.preventDefault();
    if (!(await confirmed("Discard this draft?", h("p", "What you typed has not been saved."), "Discard"))) return;
    store.clear();
    await navigate(address);
  }
  return h("a.button.quiet", { href: address, onclick }, "Cancel");
}
