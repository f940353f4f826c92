// Fits the live screen's colours to this viewer's theme.
import { recolour, type Theme, themeFor } from "../base/recolour";
import type { Link } from "../link/link";

const UNFINISHED = /\x1b(\[[\d;]{0,20})?$/;

export class Colours {
  private decoder = new TextDecoder();
  private held = "";
  private drawnFor: Theme | undefined;

  constructor(private readonly link: Link) {
    this.drawnFor = themeFor(link);
    link.changed.listen(() => this.repaintIfStale());
  }

  /** Return the next piece of output as text. A sequence that is cut short waits for its rest. */
  fit(bytes: Uint8Array): string {
    const text = this.held + this.decoder.decode(bytes, { stream: true });
    this.held = UNFINISHED.exec(text.slice(-24))?.[0] ?? "";
    const whole = text.slice(0, text.length - this.held.length);
    this.drawnFor = themeFor(this.link);
    return recolour(whole, this.drawnFor);
  }

  /** Forget where the last socket's output stopped. */
  reset(): void {
    this.decoder = new TextDecoder();
    this.held = "";
  }

  repaintIfStale(): void {
    const theme = themeFor(this.link);
    if (theme !== this.drawnFor) this.link.send({ type: "repaint" });
    this.drawnFor = theme;
  }
}
