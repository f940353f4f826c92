// How many cells a character takes. tmux knows the emoji that came after Unicode 11 as wide.
import { Unicode11Addon } from "@xterm/addon-unicode11";
import type { IUnicodeVersionProvider, Terminal } from "@xterm/xterm";

const FIRST_RECENT = 0x1f6d6;
// The last block is named, for browsers that are older than its emoji.
const EMOJI = /[\p{Emoji_Presentation}\u{1fa70}-\u{1faff}]/u;

export function useWideEmoji(term: Terminal): void {
  const register = (provider: IUnicodeVersionProvider) => {
    const width = provider.wcwidth.bind(provider);
    provider.wcwidth = (code) =>
      code >= FIRST_RECENT && EMOJI.test(String.fromCodePoint(code)) ? 2 : width(code);
    term.unicode.register(provider);
    term.unicode.activeVersion = provider.version;
  };
  new Unicode11Addon().activate({ unicode: { register } } as Terminal);
}
