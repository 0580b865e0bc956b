// The space that a draft is for. Each has its own drafts.

import { draftStore, keptNames } from "../../drafts.js";
import { href, navigate } from "../address.js";
import { apiOf, session, spaceName } from "../api.js";
import { h, openOnKeys } from "../dom.js";
import { toast } from "../feedback.js";
import { loadHubs } from "../hubs.js";
import { inPlainWords } from "../refusals.js";
import { hasSpaces, readersOf, spaceNamed, spaceOptions, writableSpaces } from "../spaces.js";
import { spaceToShow } from "../whereabouts.js";

export function draftsIn(space, id, { supersede, title }) {
  // By the person's id, since a name can pass to someone else.
  const owner = { team: [], personal: [{ person: session.person_id }] }[spaceNamed(space)?.kind] ?? [{ space }];
  return draftStore(session.team_id, session.name, id, Boolean(id && supersede), title, ...owner);
}

/** The titles that links such as “Write it” began drafts with. Undefined stands for a blank start. */
export const startingTitles = () => new Set(keptNames().map(([, , , , title]) => title ?? undefined));

/** A draft does not follow its entry to other readers. */
export function spaceToEditIn({ id, params, signal }) {
  const store = draftsIn(spaceName(), id, params);
  return store.kept || store.others().length ? undefined : spaceToShow(id, signal);
}

/** For a new entry. Choosing another space takes along what has been typed. */
export function storeInField(draft, store, params, signal) {
  if (!hasSpaces()) return null;
  const from = spaceName();

  async function carryTo(space) {
    const there = draftsIn(space, undefined, params);
    if (store.isDirty()) {
      const { hubs } = await loadHubs(apiOf(space), draft.part_of, signal);
      const part_of = draft.part_of.filter((id) => hubs.some((hub) => hub.version_ids.includes(id)));
      there.take({ ...draft, part_of, draft_id: "", unanswered: [] });
      if (!there.isSaved()) return toast("This browser cannot keep the draft, so copy its text first.", { bad: true });
      store.clear();
    }
    await navigate(href("/new", { ...params, space }), { replace: true });
  }

  async function onchange() {
    const space = choice.value;
    choice.value = from; // until the other space's form is drawn, this one saves here
    await carryTo(space).catch((error) => signal.aborted || toast(inPlainWords(error), { bad: true }));
  }

  const choice = h(
    "select",
    { "aria-label": "Store in", onkeydown: openOnKeys, onchange },
    spaceOptions(writableSpaces(), from),
  );
  return h("div.field", h("span", "Store in"), choice, h("small", `Who can read it: ${readersOf(from)}.`));
}
