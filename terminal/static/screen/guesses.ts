// Which typed keys have not been echoed yet, and whether they can be trusted to be.
//
// Any key that is not plain text begins an epoch. An epoch's keys stay hidden until the screen has
// echoed one of them, so nothing is ever shown at a password prompt.

export const BACKSPACE = "\x7f";
const ONE_CELL = /^[ -\u02ff\u0370-\u0482]$/;
const NO_PROOF = /[\s*•]/; // a password prompt may print these for any key
const MAX_KEYS = 40;

interface Key {
  number: number;
  character: string;
  epoch: number;
}

/** The cursor's row, split at the cursor. */
export interface Line {
  left: string;
  right: string;
}

export class Guesses {
  private keys: Key[] = [];
  private epoch = 0;
  private trusted = -1;
  private line: Line = { left: "", right: "" };

  /** The keys to show. */
  get visible(): string[] {
    if (this.keys[0]?.epoch !== this.trusted) return [];
    return this.keys.filter(({ epoch }) => epoch === this.trusted).map((key) => key.character);
  }

  typed(number: number, keys: string | undefined): void {
    if (keys && ONE_CELL.test(keys) && this.keys.length < MAX_KEYS) {
      this.keys.push({ number, character: keys, epoch: this.epoch });
    } else this.epoch++;
  }

  /** False if the keys do not explain the change; `lost` then takes the line as it is. */
  saw(line: Line): boolean {
    if (line.left !== this.line.left && !this.consume(line)) return false;
    this.line = line;
    return true;
  }

  lost(line: Line): void {
    this.distrust();
    this.line = line;
    // After a wrap or a new prompt, the line may still end with the first few keys.
    const echoed = (count: number) => line.left.endsWith(apply("", this.keys.slice(0, count)));
    let count = this.keys.length;
    while (count && !echoed(count)) count--;
    this.keys.splice(0, count);
  }

  /** Keys up to this number have had their time. */
  expire(number: number): void {
    const late = this.keys.filter((key) => key.number <= number);
    this.keys.splice(0, late.length);
    if (late.some(({ epoch }) => epoch === this.trusted)) this.distrust();
  }

  private distrust(): void {
    this.trusted = -1;
  }

  private consume(line: Line): boolean {
    const skippable = this.visible.length ? 1 : this.keys.length;
    for (let first = 0; first < skippable; first++) {
      for (let end = first + 1; end <= this.keys.length; end++) {
        const run = this.keys.slice(first, end);
        if (apply(this.line.left, run) !== line.left) continue;
        const added = line.left.slice(this.line.left.length);
        const proves = [...added].some(
          (c, index) => !NO_PROOF.test(c) && c !== this.line.right[index],
        );
        // Keys of two epochs that arrive together vouch only for the earlier.
        if (proves) this.trusted = run[0]?.epoch ?? -1;
        this.keys.splice(0, end);
        return true;
      }
    }
    return false;
  }
}

function apply(text: string, keys: Key[]): string {
  return keys.reduce(
    (all, { character }) => (character === BACKSPACE ? all.slice(0, -1) : all + character),
    text,
  );
}
