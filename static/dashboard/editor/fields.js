// The editor's inputs. They write into `draft`, whose keys are `remember`'s arguments.

import { fill, h, openOnKeys } from "../dom.js";
import { today } from "../format.js";
import { hubField } from "../hubs.js";
import { dot } from "../parts.js";
import { ruleOf, typeLabel, typeNames } from "../schema.js";
import { titleWithSpace } from "../spaces.js";
import { linkCompletion } from "./completion.js";

const isTemplate = ({ content, entry_type }) => content.trim() === ruleOf(entry_type)?.template.trim();

export function draftFields(draft, { entry, supersede, hubChoice, changed, signal }) {
  const { hubs } = hubChoice;
  const input = (tag, name, attributes) => {
    const oninput = ({ target }) => ((draft[name] = target.value), checkContent(), changed());
    return h(tag, { name, value: draft[name], oninput, autocomplete: "off", ...attributes });
  };
  const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));
  const content = input("textarea", "content", { rows: 11, required: true, "aria-label": "Content" });
  const partOf = h("div.field");

  function checkContent() {
    const isUnwritten = isTemplate(draft) && draft.content !== entry?.content;
    content.setCustomValidity(isUnwritten ? "This is still the empty template. Write the fact into it." : "");
  }

  function toContent(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    content.focus();
  }

  function chooseType(type) {
    // The template follows the type for as long as nothing has been written into it.
    if (!draft.content.trim() || isTemplate(draft)) {
      content.value = draft.content = ruleOf(type)?.template ?? "";
    }
    draft.entry_type = type;
    checkContent();
    drawHubs();
    changed();
  }

  function setHubs(ids) {
    draft.part_of = ids;
    drawHubs();
    changed();
  }

  function drawHubs() {
    const membership = ruleOf(draft.entry_type)?.membership;
    const refocus = partOf.contains(document.activeElement);
    const others = hubs.filter((hub) => !hub.version_ids.some((id) => draft.part_of.includes(id)));
    // An entry that never had its hub can still be corrected.
    const wasWithout = entry?.type === draft.entry_type && !entry.part_of.length;
    const attributes = {
      "aria-label": "Add a hub",
      required: membership === "required" && !draft.part_of.length && !wasWithout,
      hidden: membership === "none",
    };
    const add = (id) => id && setHubs([...new Set([...draft.part_of, id])]);
    const [picker, offers] = hubChoice.isPartial
      ? hubField(hubChoice, { ...attributes, placeholder: "Type a hub's title…" }, add, signal)
      : [
          h(
            "select",
            { ...attributes, onkeydown: openOnKeys, onchange: ({ target }) => add(target.value) },
            h("option", { value: "" }, hubs.length ? "Add a hub…" : "No hubs yet: write one first"),
            others.map((hub) => h("option", { value: hub.id }, titleWithSpace(hub))),
          ),
        ];
    const chips = draft.part_of.map((id) => {
      const title = titleWithSpace(hubs.find((hub) => hub.version_ids.includes(id)) ?? { title: "An entry that is not a hub here" });
      const onclick = () => setHubs(draft.part_of.filter((other) => other !== id));
      return h("button.chip", { type: "button", "aria-label": `Remove ${title}`, onclick }, h("span", title), "×");
    });
    partOf.hidden = membership === "none" && !chips.length;
    fill(
      partOf,
      h("span", membership === "required" ? "Part of (required)" : "Part of"),
      h("div.row", chips, picker, offers),
      membership === "none" && h("p.notice.warn", "This type has no hubs. Remove them, or choose another type."),
    );
    if (refocus) picker.focus();
  }

  const types = [...new Set([...typeNames(), draft.entry_type])].map((type) => {
    const radio = {
      type: "radio",
      name: "entry_type",
      checked: type === draft.entry_type,
      onchange: () => chooseType(type),
    };
    return h("label.chip", h("input.visually-hidden", radio), dot(type), typeLabel(type));
  });
  drawHubs();
  checkContent();
  const elements = [
    field(
      "Title",
      input("input.large", "title", {
        required: true,
        maxlength: 500,
        "data-focus": true,
        onkeydown: toContent,
        placeholder: "The fact, in one line",
      }),
    ),
    h("div.field", { role: "radiogroup", "aria-label": "Type" }, h("span", "Type"), h("div.row.chips", types)),
    partOf,
    h(
      "div.field",
      h("span", "Content"),
      h("div.completing", content, linkCompletion(content, signal)),
      h("small", "Markdown. Type [[ and part of a title to link to an entry."),
    ),
    field(
      "Asked as",
      input("textarea", "asked_as", { rows: 3, placeholder: "Why were some customers charged twice?" }),
      "How would someone who does not know this ask for it? Up to five questions or symptoms, one a line.",
    ),
    h(
      "div.columns",
      field(
        "True since",
        input("input", "valid_at", { type: "date", max: today() }),
        entry && !supersede ? "If empty, since it was written." : "If empty, from now.",
      ),
      field(
        "Valid until",
        input("input", "valid_until", { type: "date", max: "9999-12-31" }),
        "Its last day, if it has one.",
      ),
    ),
    h(
      "label.check",
      h("input", {
        type: "checkbox",
        checked: draft.pinned,
        onchange: ({ target }) => ((draft.pinned = target.checked), changed()),
      }),
      "Pinned: always in its project's briefing, or with no hub in every briefing",
    ),
    field("Tags", input("input", "tags", { placeholder: "billing, postgres" })),
    field("Resource", input("input", "resource", { placeholder: "A URL or path that this is about" })),
  ];
  return { elements, content };
}
