// Creates, edits or supersedes an entry. Whatever goes wrong, the draft stays.

import { entryHref, href, navigate } from "../address.js";
import { apiOf, spaceName, unanswered } from "../api.js";
import { fill, h } from "../dom.js";
import { toast } from "../feedback.js";
import { includeHubs, loadHubs } from "../hubs.js";
import { canWrite, shownSpace, spaceLabel, writableSpaces } from "../spaces.js";
import { pairHref } from "../standing.js";
import { nothing } from "../states.js";
import { argumentsOf, blankDraft, draftOf } from "./draft.js";
import { explain } from "./failure.js";
import { draftFields } from "./fields.js";
import { cancelLink, otherDraftNotices, ownDraftNotice } from "./kept.js";
import { previewPane } from "./preview.js";
import { saveDraft } from "./saving.js";
import { draftsIn, storeInField } from "./space.js";

const NOT_KEPT = "This browser cannot keep a draft. Save before you leave this page.";

export async function editorView({ id, params, signal }) {
  if (!canWrite()) return { title: "Read only", element: readOnly(params) };
  const space = spaceName();
  const api = apiOf(space);
  const supersede = Boolean(id && params.supersede);
  const [title, verb] = !id
    ? ["New entry", "Create"]
    : supersede
      ? ["New version", "Supersede"]
      : ["Edit entry", "Save"];
  const store = draftsIn(space, id, params);
  const anyDraft = store.kept ?? store.others()[0];
  const [hubChoice, entry] = await Promise.all([
    loadHubs(api, [], signal),
    // A draft outlives its entry.
    id &&
      api
        .get(`/entries/${id}`, {}, signal)
        .catch((error) => (anyDraft && error.code === "not_found" ? null : Promise.reject(error))),
  ]);
  if (id && !entry) store.take(anyDraft);
  // A kept draft may be older than some fields.
  const draft = { ...(entry ? draftOf(entry, supersede) : blankDraft(params.title, hubChoice.hubs)), ...store.kept };
  await includeHubs(hubChoice, draft.part_of, signal);
  const editing = { draft, entry, supersede, store, space, api };
  const problem = h("div.stack", { role: "alert" });
  const waiting = h("div", { role: "status" });

  async function save(before) {
    const focused = document.activeElement;
    const patience = new AbortController();
    const stop = h("button.small.push", { onclick: () => patience.abort(unanswered()) }, "Stop waiting");
    form.inert = true; // what was typed from here on would not be saved
    fill(problem);
    fill(waiting, h("div.notice.row", h("i.spinner"), "Saving…", stop)).scrollIntoView({ block: "nearest" });
    let failure;
    try {
      const reply = await saveDraft(editing, patience.signal);
      if (reply) {
        store.clear();
        announce(reply, preview.unseen(reply.warnings));
        fill(waiting);
        if (!signal.aborted) navigate(entryHref(reply.id), { replace: true });
        return; // still inert, so that it cannot be sent twice while the entry loads
      }
      // They thought better of a new entry, so Save must mean what it did before.
      if (before) {
        store.save(Object.assign(draft, before.values));
        failure = before.problem;
      }
    } catch (error) {
      if (signal.aborted) return toast(`“${draft.title}” may not be saved. The editor has its draft.`, { bad: true });
      failure = await explain(error, editing, saveWith, patience.signal);
    }
    fill(waiting);
    form.inert = false;
    if (failure) fill(problem, failure).scrollIntoView({ block: "nearest" });
    (focused.isConnected ? focused : submit).focus({ preventScroll: true });
  }

  function saveWith(changes) {
    if (form.inert || !form.reportValidity()) return;
    const values = Object.fromEntries(Object.keys(changes).map((name) => [name, draft[name]]));
    store.save(Object.assign(draft, changes));
    save({ values, problem: problem.firstChild });
  }

  function changed() {
    store.save(draft);
    if (!store.isSaved() && problem.textContent !== NOT_KEPT) fill(problem, h("p.notice.warn", NOT_KEPT));
    preview.refresh();
  }

  const fields = draftFields(draft, { entry, supersede, hubChoice, signal, changed });
  const preview = previewPane(() => argumentsOf(draft, entry, supersede), fields.content, signal);
  const submit = h("button.primary", verb);
  const form = h(
    "form.stack",
    {
      onsubmit: (event) => (event.preventDefault(), form.inert || save()),
      onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
    },
    ownDraftNotice(store),
    await otherDraftNotices(editing, signal),
    !id && storeInField(draft, store, params, signal),
    fields.elements,
    problem,
    h("div.row", submit, cancelLink(store, id ? entryHref(id) : href("/entries"))),
  );
  const hint =
    id &&
    (supersede
      ? "For a fact that has changed. The old version stays on record."
      : "For a correction. If the fact has changed, supersede it instead.");
  return {
    title,
    element: h(
      "div.page.editor",
      h("header.heading", h("h1", title), h("span.muted", hint)),
      h("div.stack", form, waiting),
      preview.element,
    ),
  };
}

function readOnly({ title }) {
  const isShared = shownSpace()?.kind === "shared";
  const advice = isShared
    ? `Only the writers of ${spaceLabel(spaceName())} can change what it shares. `
    : "Ask one of the team's owners for a writer's role. ";
  const [other] = writableSpaces();
  const link = other && href("/new", { title, space: other.name });
  return nothing("You may only read", advice, other && h("a", { href: link }, `Write in ${spaceLabel(other.name)}`));
}

function announce({ id, action: deed, space, same_subject: rivals = [] }, warnings) {
  const rival = rivals.find((other) => !other.space) ?? rivals[0];
  const outcome = [{ created: "Created.", updated: "Saved.", superseded: "Superseded." }[deed], ...warnings].join(" ");
  if (!rival) return toast(outcome, { long: warnings.length > 0 });
  if (rival.space) {
    // A verdict cannot cross spaces.
    const action = h("a.button.small", { href: entryHref(rival.id, { space: rival.space }) }, "Open it");
    return toast(`${outcome} “${rival.title}” in ${spaceLabel(rival.space)} is on the same subject.`, { action });
  }
  const compare = h("a.button.small", { href: pairHref(rival.id, id, space) }, "Compare");
  toast(`${outcome} “${rival.title}” is on the same subject.`, { action: compare });
}
