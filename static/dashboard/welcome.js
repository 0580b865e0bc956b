// A newcomer's first steps: an empty memory, and the made-up example.

import { href, navigate, redraw } from "./address.js";
import { apiOf, get, session, spaceName, writes } from "./api.js";
import { copyable, whereTheKeyIs } from "./connecting.js";
import { fill, h } from "./dom.js";
import { actionButton, confirmed, toast } from "./feedback.js";
import { canWrite, shownSpace } from "./spaces.js";

const OTHER_SPACES = {
  personal: "Keep here what is yours alone, such as how you like to work. Your agents find it; colleagues do not.",
  shared: "What that team remembers will appear here.",
};
const home = () => apiOf(session.spaces[0].name);
const callExample = (method) => home().send(method, "/example", {});

export function emptyMemory() {
  const write = (style) => canWrite() && h(`a.button${style}`, { href: href("/new") }, "Write the first entry");
  const other = OTHER_SPACES[shownSpace()?.kind];
  if (other && session.team) {
    return h("div.state", h("h2", "Nothing in this space yet"), h("p", other), write(".primary"));
  }
  return h(
    "div.state.welcome",
    h("img", { src: "/static/icon.svg", alt: "", width: 40, height: 40 }),
    h("h2", "Nothing remembered yet"),
    h("p", "What your agents remember appears here.", canWrite() && " To look around first, load a made-up example."),
    canWrite() && h("div.row", actionButton("button.primary", "Load the example", loadExample), write("")),
    firstAgent(),
  );
}

function firstAgent() {
  const others = h("p", h("a", { href: href("/connect") }, "Connect another agent"), ", such as Codex or Cursor.");
  const line = h("div.stack");
  get("/connect", { space: "" }).then(
    (connecting) => {
      const [first] = connecting.setups;
      fill(line, h("h3", `Connect ${first.title}`), h("p", first.where), copyable(first), whereTheKeyIs(connecting));
    },
    () => null, // the page behind the link says what is wrong
  );
  return h("section.card.stack", line, others);
}

async function loadExample() {
  await callExample("POST");
  await redraw();
}

async function removeExample() {
  const what = "Its entries and its made-up usage are erased. What you wrote stays, as does an entry whose words you changed.";
  if (!(await confirmed("Remove the example?", h("p", what), "Remove"))) return;
  await callExample("DELETE");
  await navigate(href("/"));
  toast("The example is removed.");
}

let checked = {};

/** Agents would take the example for facts, so every view says that it is there. */
export async function markExample(signal) {
  const bar = document.getElementById("example-bar");
  const asked = { writes: writes.count, space: spaceName() };
  if (checked.writes === asked.writes && checked.space === asked.space) return;
  const isHome = asked.space === session.spaces[0].name;
  const example = isHome && (await get("/example", { space: "" }, signal).catch(() => null));
  if (example === null) return;
  checked = asked;
  bar.hidden = !example?.entries;
  fill(
    bar,
    h("span", "This memory holds a made-up example."),
    h("a", { href: href("/connect") }, "Connect an agent"),
    canWrite() && actionButton("button.small.push", "Remove the example", removeExample),
  );
}
