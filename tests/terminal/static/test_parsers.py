"""Property tests for the page's parsers, which run in Node."""

import json
import subprocess
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes.agent_home import ROOT

DRIVER = """
import { createInterface } from "node:readline";
import { findAddresses } from "./base/addresses";
import { plain, scan } from "./base/ansi";
import { CommaWatch } from "./screen/commas";
import { Guesses } from "./screen/guesses";

const functions = {
  addresses: (lines, cols) => findAddresses(lines, cols).map(({ href }) => href),
  runs(text) {
    const runs = [];
    scan(text, {}, (run, style) => runs.push([run, style.foreground || ""]));
    return { runs, plain: plain(text) };
  },
  commas(keys) {
    const watch = new CommaWatch(() => true);
    return keys.map((key) => watch.feed(key));
  },
  guesses(events) {
    const guesses = new Guesses();
    return events.map(([kind, text], number) => {
      const line = { left: text, right: "" };
      if (kind === "key") guesses.typed(number, text);
      else if (!guesses.saw(line)) guesses.lost(line);
      return guesses.visible.join("");
    });
  },
};
createInterface(process.stdin).on("line", (line) => {
  const [name, ...values] = JSON.parse(line);
  console.log(JSON.stringify(functions[name](...values)));
});
"""


@pytest.fixture(scope="module")
def page():
    bundle = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--platform=node"]
    script = subprocess.check_output(bundle, input=DRIVER, cwd=ROOT / "terminal/static", text=True)
    command = ["node", "-e", f"globalThis.matchMedia = () => ({{}}); {script}"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:

        def call(*request):
            print(json.dumps(request), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield call


@given(st.lists(st.sampled_from([",", ",", "a", " ", "\x7f", "\r", "\x15"]), max_size=20))
def test_a_command_begins_exactly_when_two_commas_open_the_line(page, keys):
    line = ""
    for index, (key, result) in enumerate(zip(keys, page("commas", keys), strict=True)):
        if key == "," and line == "," and keys[index - 1] == ",":
            assert result == {"send": "\x7f", "command": ",,"}
            line = ""
        else:
            assert result == {"send": key}
            line = {"\x7f": line[:-1], "\r": "", "\x15": ""}.get(key, line + key)


@given(
    st.text("az09%&=/_", min_size=1, max_size=500),
    st.integers(24, 200),
    st.integers(0, 4),
    st.integers(0, 4),
)
def test_an_address_survives_any_wrapping(page, path, cols, indent, margin):
    address = f"https://a.test/{path}"
    pad = " " * indent
    lines = textwrap.wrap(address, cols - margin, initial_indent=pad, subsequent_indent=pad)
    assert page("addresses", ["Open:", *lines, "", "Then wait."], cols) == [address]


@given(
    st.lists(st.tuples(st.text("ab<\n[m;1日", min_size=1), st.tuples(*[st.integers(0, 255)] * 3)))
)
def test_text_and_true_colours_come_through(page, runs):
    text = "".join(f"\x1b[1;38;2;{r};{g};{b};58;5;{r}m{run}\x1b[0m" for run, (r, g, b) in runs)
    assert page("runs", text) == {
        "runs": [[run, f"rgb({r},{g},{b})"] for run, (r, g, b) in runs],
        "plain": "".join(run for run, _ in runs),
    }


@given(st.text("abP: *", min_size=1, max_size=12), st.integers(0, 12), st.sampled_from(["", "*"]))
def test_no_key_of_a_password_is_guessed_however_early_it_is_typed(page, password, ahead, echo):
    events = [
        ("line", "$ "),
        ("key", "s"),
        ("line", "$ s"),
        ("key", "u"),
        ("line", "$ su"),
        ("key", "\r"),
    ]
    events += [*(("key", key) for key in password[:ahead]), ("line", ""), ("line", "Password: ")]
    for count, key in enumerate(password[ahead:], 1):
        events += [("key", key), ("line", f"Password: {echo * count}")]
    assert "".join(page("guesses", events)) == "u"
