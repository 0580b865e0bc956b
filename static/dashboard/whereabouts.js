// Which space has an entry. An address only says where it was when the link was made.

import { get, session, spaceName } from "./api.js";
import { hasSpaces, shownSpace } from "./spaces.js";

export const ifFound = (call) => call.catch((error) => (error.code === "not_found" ? null : Promise.reject(error)));

/** Undefined if none in reach has it. Two spaces may have one id, and then it is the preferred one. */
export async function holderOf(id, signal, preferred = spaceName()) {
  const askIn = async (space) => (await ifFound(get(`/entries/${id}`, { space, relations_limit: 1 }, signal)))?.space;
  const holder = await askIn("");
  // The server looks in the team first.
  const mayBeInBoth = holder && ![holder, session.spaces[0].name].includes(preferred);
  return (mayBeInBoth && (await askIn(preferred))) || holder;
}

/** The space in which to show an entry, which may have been deleted. Undefined to stay in the address's. */
export async function spaceToShow(id, signal) {
  if (!id || (!hasSpaces() && shownSpace())) return undefined;
  const holder = await holderOf(id, signal);
  const pastIn = (space) => ifFound(get(`/entries/${id}/history`, { space }, signal));
  if (holder || (await pastIn(spaceName())) || !(await pastIn(""))) return holder;
  // A history does not name its space. The personal one is asked last, since asking creates it.
  const spaces = session.spaces.toSorted((a, b) => (a.kind === "personal") - (b.kind === "personal"));
  for (const { name } of spaces) if (await pastIn(name)) return name;
  return undefined;
}

/** Of a history: whether this version left for another space, and has not come back. */
export const wasMovedOut = ({ events }, id) =>
  events.find((event) => event.id === id && !event.verdict)?.action === "moved_out";
