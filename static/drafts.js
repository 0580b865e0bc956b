// The editor's unsaved text, kept in this browser until it is saved or discarded, or its author logs out.
// Every page loads this, since every page can log out.

import { confirmed } from "./dashboard/dialog.js";
import { h } from "./dashboard/dom.js";

const PREFIX = "inkwell-draft:";
const STORAGES = ["sessionStorage", "localStorage"];

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The session's storage has this tab's draft. The local one has every tab's, each in a slot that outlives the tab. */
export function draftStore(...name) {
  const key = PREFIX + JSON.stringify(name);
  let mine = attempt(() => sessionStorage.getItem(key));
  const slots = () => attempt(() => Object.entries(localStorage).filter(([slot]) => slot.startsWith(key))) ?? [];
  // Known by its text, so a slot that another tab has written to since is left to that tab.
  const mySlot = () => slots().find(([, text]) => text === mine)?.[0];
  return {
    get kept() {
      return JSON.parse(mine);
    },
    others() {
      const texts = new Set(slots().map(([, text]) => text));
      return [...texts].filter((text) => text !== mine).map((text) => JSON.parse(text));
    },
    save(draft) {
      const slot = mySlot() ?? key + randomId();
      mine = JSON.stringify(draft);
      attempt(() => sessionStorage.setItem(key, mine));
      attempt(() => localStorage.setItem(slot, mine));
    },
    /** Makes another draft this tab's. The one that it had stays among the others. */
    take(draft) {
      if (mine) this.save(JSON.parse(mine));
      mine = JSON.stringify(draft);
      this.save(draft);
    },
    isDirty: () => mine !== null,
    isSaved: () => mine !== null && attempt(() => sessionStorage.getItem(key)) === mine,
    clear() {
      attempt(() => sessionStorage.getItem(key) === mine && sessionStorage.removeItem(key));
      attempt(() => localStorage.removeItem(mySlot()));
      mine = null;
    },
  };
}

/** The names that `draftStore` was given, of all the drafts that outlive their tabs. */
export function keptNames() {
  const slots = attempt(() => draftKeys(localStorage)) ?? [];
  return slots.map((slot) => JSON.parse(slot.slice(PREFIX.length, slot.lastIndexOf("]") + 1)));
}

// Other tabs have copies of their own.
const erasures = new BroadcastChannel("inkwell-erased");
erasures.onmessage = ({ data }) => discard(data);

/** For entries whose text was erased. */
export function discardDraftsOf(ids) {
  discard(ids);
  erasures.postMessage(ids);
}

function discard(ids) {
  inEachStorage((storage) => {
    for (const key of Object.keys(storage)) {
      if (key.startsWith(PREFIX) && ids.some((id) => key.includes(id))) storage.removeItem(key);
    }
  });
}

const inEachStorage = (use) => STORAGES.map((name) => attempt(() => use(window[name])));

function attempt(use) {
  try {
    return use();
  } catch {
    return null; // blocked or full: the draft then lives in the form alone
  }
}

const draftKeys = (storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX));

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[action='/logout']") || !inEachStorage(draftKeys).some((keys) => keys?.length)) return;
  event.preventDefault();
  const warning = h("p", "This browser holds text that you have not saved. Logging out discards it.");
  if (!(await confirmed("Discard your drafts?", warning, "Discard and log out"))) return;
  inEachStorage((storage) => draftKeys(storage).forEach((key) => storage.removeItem(key)));
  form.submit();
});
