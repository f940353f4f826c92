// Runs in both products' pages. It judges by the DOM at each animation frame, which is what that
// frame paints, and times from the input event's own time stamp.
const text = (selector) =>
  document.querySelector(selector)?.textContent.replaceAll("\u00a0", " ") ?? "";
const rows = () =>
  [...document.querySelectorAll(".xterm-rows > div")]
    .map((row) => row.textContent.replaceAll("\u00a0", " ").trim())
    .filter(Boolean);

window.probe = {
  PROMPT: "bench$",
  rows,
  text,
  when: (condition, limitMs = 30_000) =>
    new Promise((done) => {
      const deadline = performance.now() + limitMs;
      const look = () => {
        if (condition()) done(performance.now());
        else if (performance.now() > deadline) done(Number.POSITIVE_INFINITY);
        else requestAnimationFrame(look);
      };
      requestAnimationFrame(look);
    }),
  /** From the next event that `starts` accepts until the condition holds. */
  arm(type, starts, condition) {
    probe.result = new Promise((done) => {
      const listener = async (event) => {
        if (!starts(event)) return;
        removeEventListener(type, listener, true);
        done((await probe.when(condition)) - event.timeStamp);
      };
      addEventListener(type, listener, true);
    });
  },
  /** The time until each key of a sentence shows, as an echo or as a guess. */
  watchTyping(sentence) {
    const waits = [];
    const shows = (typed) => {
      const { cursorX, cursorY, baseY } = term.buffer.active;
      const left = term.buffer.active.getLine(baseY + cursorY).translateToString(false, 0, cursorX);
      if (text("#guess")) return (left + text("#guess")).includes(typed);
      return (
        left.includes(typed) && text(`.xterm-rows > :nth-child(${cursorY + 1})`).includes(typed)
      );
    };
    let count = 0;
    const listener = ({ key, timeStamp }) => {
      const typed = sentence.slice(0, ++count);
      if (key !== " ") waits.push(probe.when(() => shows(typed)).then((at) => at - timeStamp));
      if (count < sentence.length) return;
      removeEventListener("keydown", listener, true);
      probe.result = Promise.all(waits);
    };
    addEventListener("keydown", listener, true);
  },
};
probe.isReadable = () => (text("#snapshot") + rows().join()).includes(probe.PROMPT);
probe.isLive = () => !document.querySelector("#snapshot") && rows().join().includes(probe.PROMPT);
probe.readable = probe.when(probe.isReadable);
probe.live = probe.when(probe.isLive);
