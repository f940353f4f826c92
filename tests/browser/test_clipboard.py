"""Copy, paste and links."""

import base64
import textwrap

import pytest
from playwright.sync_api import expect

from tests.app import RECORDER
from tests.browser.tab import PLAIN_HTTP_HOST

ADDRESS = "https://auth.example.com/oauth?" + "&".join(f"key{n}=a%2Fb-{n}" for n in range(40))[:419]


def drag(tab, start, end):
    tab.page.mouse.move(*tab.cell(*start))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.cell(*end), steps=20)
    tab.page.mouse.up()


def test_a_drag_copies_and_ctrl_v_pastes_once_on_plain_http(app, visit):
    ticker = r"while sleep .05; do printf '\0337\033[9H%s\0338' $((n+=1)); done"
    app.run(f"echo copy this text; {ticker} & {RECORDER}")
    tab = visit(host=PLAIN_HTTP_HOST)
    tab.wait_for("ready")
    drag(tab, (5, 0), (9, 0))  # while the screen keeps changing
    expect(tab.frame.locator("#toast")).to_have_text("Copied")
    tab.press("Control+c")  # with a selection it copies, and interrupts nothing
    tab.press("Control+v")
    tab.type("!")
    tab.until(lambda: app.received() == b"\x1b[200~this\x1b[201~!", app.received)

    tab.button("Paste").click()
    tab.frame.get_by_label("Text to paste").fill("by\nhand")
    tab.button("Insert").click()
    tab.until(lambda: app.received().endswith(b"!\x1b[200~by\rhand\x1b[201~"), app.received)


def test_a_megabyte_arrives_whole(app, visit):
    app.run(RECORDER)
    tab = visit()
    tab.wait_for("ready")
    text = "".join(f"line {n} ü\n" for n in range(80_000))
    tab.set_clipboard(text)
    tab.button("Paste").click()
    expected = b"\x1b[200~" + text.replace("\n", "\r").encode() + b"\x1b[201~"
    assert len(expected) > 1 << 20
    tab.until(lambda: app.received() == expected)
    tab.set_clipboard("x" * (5 << 20))
    tab.press("Control+v")
    expect(tab.notices).to_contain_text("more than 4 MB")


def test_osc_52_copies_each_time_and_never_reads(app, visit):
    text = "größe " * 1700
    (app.config / "copy").write_bytes(b"\x1b]52;c;" + base64.b64encode(text.encode()) + b"\x07")
    app.run(f"read a; cat copy; read a; cat copy; {RECORDER}")
    tab = visit()
    for _ in range(2):
        tab.set_clipboard("before")
        tab.press("Enter")
        tab.until(lambda: tab.clipboard() == text)
    replies = tab.frame.evaluate("""() => new Promise(done => {
        const replies = [];
        term.onData(data => replies.push(data));
        term.write("\\x1b]52;c;?\\x07", () => done(replies));
    })""")
    assert (replies, tab.clipboard()) == ([], text)


def test_a_blocked_copy_is_not_claimed(app, visit):
    app.run("echo '<b>exact</b>  text'; cat")
    tab = visit(host=PLAIN_HTTP_HOST, script="document.execCommand = () => false")
    tab.wait_for("exact")
    drag(tab, (0, 0), (18, 0))
    expect(tab.frame.get_by_label("Text to copy")).to_have_value("<b>exact</b>  text")
    expect(tab.frame.locator("#toast")).to_be_empty()


@pytest.mark.parametrize("cols", [40, 80, 200])
def test_a_wrapped_address_is_one_exact_link(app, visit, cols):
    app.run()
    tab = visit(script="window.open = address => { window.opened = address }")
    cell = tab.cell(1, 0)[0] - tab.cell(0, 0)[0]
    tab.page.set_viewport_size({"width": round(14 + cell * (cols + 0.5)), "height": 640})
    tab.until(lambda: app.size()[0] == cols)
    by_a_tui = textwrap.fill(
        ADDRESS, cols, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    for text in (f"日本 {ADDRESS}.", by_a_tui):
        (app.config / "text").write_text(f"{text}\nThen come back.\n")
        tab.run("clear; cat text")
        tab.until(lambda: tab.screen().startswith(text[:10]) and "come back" in tab.screen())
        tab.frame.evaluate("opened = null")
        tab.page.mouse.move(*tab.cell(9, 20))
        tab.page.mouse.move(*tab.cell(9, 1), steps=2)
        tab.page.mouse.click(*tab.cell(9, 1))
        assert tab.until(lambda: tab.frame.evaluate("opened")) == ADDRESS
        tab.press("Control+Shift+f")
        expect(tab.history).to_contain_text("come back")
        tab.until(
            lambda: (
                set(tab.history.locator("a").evaluate_all("all => all.map(a => a.href)"))
                == {ADDRESS}
            )
        )
        tab.press("Escape")
