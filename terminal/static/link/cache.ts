// A first visit has the main script in its response, which saves a round trip. Later ones need not.
import type { Link } from "./link";

const AFTER_MS = 1000; // the first screen and keys go first

export function fillCache(link: Link): void {
  const source = document.querySelector<HTMLElement>("script[data-source]")?.dataset.source;
  if (!source) return;
  const fill = async () => {
    const response = await fetch(source, { priority: "low" });
    await response.blob();
    if (!response.ok) return;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
    document.cookie = `agent_terminal_cached=${window.boot.build}; max-age=31536000`;
  };
  const stop = link.greeted.listen(() => {
    stop();
    setTimeout(() => fill().catch(() => {}), AFTER_MS); // the next visit tries again
  });
}
