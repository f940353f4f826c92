// Spots `,,` at the start of the agent's prompt. The first comma is sent like any key, so nothing
// is ever delayed; the second takes it back.

export const PREFIX = ",,";

const CLEARS_LINE = ["\r", "\x03", "\x15"];

export class CommaWatch {
  /** Characters in the prompt, by our own keys; undefined when they cannot tell. */
  private length: number | undefined;
  private armed = false;

  /** `screenLooksEmpty` is asked only when the keys cannot tell. */
  constructor(private readonly screenLooksEmpty: () => boolean) {}

  get atStart(): boolean {
    return this.length === undefined ? this.screenLooksEmpty() : this.length === 0;
  }

  /** The keys to send, and, if a command has begun, its text so far. */
  feed(keys: string): { send: string; command?: string } {
    if (this.armed && keys.startsWith(",")) return this.begin("\x7f", `,${keys}`);
    if (keys.startsWith(PREFIX) && this.atStart) return this.begin("", keys);
    this.armed = keys === "," && this.atStart;
    if (this.armed) this.length = 0;
    if (CLEARS_LINE.includes(keys)) this.length = 0;
    else if (keys === "\x7f") this.length &&= this.length - 1;
    else if (keys === "\x1b\r")
      this.length = Number.POSITIVE_INFINITY; // a later line is no start
    else if (/[\x00-\x1f]/.test(keys)) this.length = undefined;
    else this.typed(keys);
    return { send: keys };
  }

  /** Text has entered the prompt. */
  typed(text: string): void {
    if (this.length === undefined)
      this.length = this.screenLooksEmpty() ? 0 : Number.POSITIVE_INFINITY;
    this.length += [...text].length;
    this.armed &&= text === ",";
  }

  forget(): void {
    this.length = undefined;
    this.armed = false;
  }

  private begin(send: string, command: string) {
    this.length = 0;
    this.armed = false;
    return { send, command };
  }
}
