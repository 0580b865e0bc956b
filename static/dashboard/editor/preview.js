// The draft as it will look, with what `remember` would warn of and suggest.

import { apiOf } from "../api.js";
import { fill, h, latest } from "../dom.js";
import { entryLink, prose } from "../parts.js";
import { inPlainWords } from "../refusals.js";
import { byline } from "../standing.js";
import { linkTo, write } from "./completion.js";

const rivalCard = (entry) => h("li.card.rival", entryLink(entry), h("p", entry.text), h("small.muted", byline(entry)));

export function previewPane(argumentsNow, textarea, viewSignal) {
  const { send } = apiOf();
  const element = h("aside.stack", { "aria-label": "Preview" });

  function addLink(entry) {
    const end = textarea.value.length;
    const lead = /(^|\n)See also .*\)$/.test(textarea.value)
      ? ", "
      : textarea.value.endsWith("\n")
        ? "See also "
        : "\nSee also ";
    write(textarea, lead + linkTo(entry), end, end);
  }

  const list = (title, items, draw) =>
    items.length > 0 && h("section.relations", h("h3", title), h("ul", items.map(draw)));

  const refresh = latest(
    async (signal) => {
      const draft = argumentsNow();
      try {
        const reply = await send("POST", "/preview", draft, signal);
        const { same_subject: rivals = [] } = reply;
        const [here, elsewhere] = [rivals.filter(({ space }) => !space), rivals.filter(({ space }) => space)];
        const twins = reply.possible_duplicates.filter(({ id }) => !rivals.some((rival) => rival.id === id));
        fill(
          element,
          h(
            "div.field",
            h("span", "Preview"),
            h(
              "div.card.stack",
              h(draft.title ? "h2.large" : "h2.large.muted", draft.title || "Untitled"),
              prose(reply),
            ),
          ),
          reply.warnings.map((warning) => h("p.notice.warn", warning)),
          list("On the same subject: does this replace one?", here, rivalCard),
          list("On the same subject, in another space", elsewhere, rivalCard),
          list("Much like", twins, (entry) => h("li", entryLink(entry))),
          list(
            "Suggested links",
            reply.suggested_links.filter(({ id }) => !reply.possible_duplicates.some((twin) => twin.id === id)),
            (entry) =>
              h(
                "li.suggestion",
                entryLink(entry),
                h(
                  "button.small",
                  { type: "button", "aria-label": `Link to ${entry.title}`, onclick: () => addLink(entry) },
                  "Add link",
                ),
              ),
          ),
        );
      } catch (error) {
        if (!signal.aborted) fill(element, h("p.notice.warn", `No preview. ${inPlainWords(error)}`));
      }
    },
    300,
    viewSignal,
  );

  refresh(0);
  const unseen = (warnings) => warnings.filter((warning) => !element.textContent.includes(warning));
  return { element, refresh, unseen };
}
