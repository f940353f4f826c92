// One file's changes. Lines wrap, since a phone cannot scroll sideways and read at once.
import { h } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { FileDiff } from "../panels/operations";
import type { Children } from "../panels/widgets";
import { Tag } from "./parts";

export function FileView({ file, open, children }: Children & { file: FileDiff; open: boolean }) {
  const [isOpen, setOpen] = useState(open);
  const lines = useMemo(() => isOpen && rows(file.lines), [file, isOpen]);
  return (
    <details class="file" open={isOpen} onToggle={(it) => setOpen(it.currentTarget.open)}>
      <summary>
        <code>{file.name}</code>
        {file.kind !== "edited" && <Tag>{file.kind}</Tag>}
        {file.added > 0 && <span class="count good">+{file.added}</span>}
        {file.removed > 0 && <span class="count bad">−{file.removed}</span>}
      </summary>
      {file.notes.map((note) => (
        <p class="muted">{note}</p>
      ))}
      <div class="diff">{lines}</div>
      {children}
    </details>
  );
}

function rows(lines: string[]) {
  let before = 0;
  let after = 0;
  return lines.map((line, index) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return index > 0 && <hr />;
    }
    const sign = line.charAt(0);
    const number = sign === "-" ? before : after;
    if (sign !== "+") before++;
    if (sign !== "-") after++;
    const kind = sign === "+" ? "ins" : sign === "-" ? "del" : "div";
    return h(kind, { "data-margin": `${number} ${sign === "-" ? "−" : sign}` }, line.slice(1));
  });
}
