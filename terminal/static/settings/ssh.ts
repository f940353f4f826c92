// Approving and revoking the keys of the SSH attach helper.
import { getJson, postJson } from "../base/api";
import { button, el, fill } from "../base/dom";
import { entryForm, messageOf } from "./forms";

interface Pairings {
  helper: string;
  /** Null where the helper is off. */
  keys: { id: string; name: string; paired: number }[] | null;
}

export function sshSection(): HTMLElement {
  const section = el("section", { hidden: "" });
  const trouble = el("p", { class: "trouble", role: "alert" });
  const show = (reply: Promise<Pairings>) =>
    reply.then(draw, (error) => fill(trouble, messageOf(error)));
  const change = (body: object) => show(postJson("api/ssh-keys", body));

  function draw({ helper, keys }: Pairings): void {
    if (!keys) return;
    section.hidden = false;
    fill(trouble);
    fill(
      section,
      el("h3", {}, "SSH"),
      el(
        "p",
        { class: "muted" },
        "In an SSH shell, run ",
        el("kbd", {}, `${helper} pair`),
        " and enter its code here. The key that it gets opens this terminal.",
      ),
      entryForm("Pairing code", "Approve", (approve) => change({ approve })),
      trouble,
      ...keys.map(({ id, name, paired }) =>
        el(
          "div",
          { class: "row" },
          el("span", { class: "grow key" }, name),
          el("span", { class: "muted" }, new Date(paired * 1000).toLocaleDateString()),
          button("Revoke", () => change({ revoke: id }), { "aria-label": `Revoke ${name}` }),
        ),
      ),
    );
  }

  show(getJson("api/ssh-keys"));
  return section;
}
