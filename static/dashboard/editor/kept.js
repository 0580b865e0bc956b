// The drafts that this browser has kept: this tab's, and the others that could be meant.

import { href, navigate, params, redraw } from "../address.js";
import { h } from "../dom.js";
import { confirmed } from "../feedback.js";
import { draftsIn, startingTitles } from "./space.js";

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

/** Those of other tabs, of new entries begun elsewhere, and of the versions that were superseded in mid-draft. */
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
  const offerAll = (from, address) => {
    const open = () => navigate(address, { replace: true });
    notices.push(...[from.kept, ...from.others()].filter(Boolean).map((draft) => offer(from, draft, open)));
  };
  if (location.pathname === "/new") {
    for (const title of startingTitles()) {
      if (title !== params().title) offerAll(draftsIn(space, undefined, { title }), href("/new", { title }));
    }
  }
  if (!entry) return notices;
  const { versions = [entry] } = entry.supersedes ? await api.get(`/entries/${entry.id}/history`, {}, signal) : {};
  for (const { id } of versions) {
    for (const mode of id === entry.id ? [!supersede] : [false, true]) {
      offerAll(draftsIn(space, id, { supersede: mode }), href(`/entries/${id}/edit`, { supersede: mode }));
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
