// Each agent client's set-up.

import { get } from "../api.js";
import { copyable, whereTheKeyIs } from "../connecting.js";
import { h } from "../dom.js";

export async function connectView({ signal }) {
  const connecting = await get("/connect", { space: "" }, signal);
  const element = h(
    "div.page.stack",
    h("h1", "Connect an agent"),
    h("p.muted", "Once connected, an agent can search this memory and add to it, in every project."),
    whereTheKeyIs(connecting),
    connecting.setups.map((setup) =>
      h("section.card.stack", h("h2", setup.title), h("p.muted", setup.where), copyable(setup)),
    ),
  );
  return { title: "Connect an agent", element };
}
