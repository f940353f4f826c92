"""Predictive echo. The link is silenced, so whatever shows then is a guess."""

from playwright.sync_api import expect

# Notes each text that the layer holds in turn, however often it is painted.
WATCH = """() => {
    const layer = document.getElementById("guess");
    window.guessed = [];
    new MutationObserver(() => {
        const text = layer.textContent.trim();
        if (text !== guessed.at(-1)) guessed.push(text);
    }).observe(layer, { childList: true });
}"""


def guess(tab):
    return tab.frame.locator("#guess")


def check_typing_is_predicted(app, tab, link):
    for prefix in ("w", "wx", "wxy"):
        tab.type(prefix[-1])
        tab.wait_for(prefix)
    before = tab.screen()
    link.silence()
    tab.frame.evaluate(WATCH)
    tab.type("z lampx")
    tab.press("Backspace")
    assert tab.frame.evaluate("guessed.slice(-2)") == ["z lampx", "z lamp"]
    assert "lamp" not in tab.screen() or "lamp" in before
    link.cut()
    tab.wait_for("wxyz lamp")
    expect(guess(tab)).to_be_empty()
    tab.matches(app)


def test_at_a_shell_prompt(app, visit, link):
    app.run()
    check_typing_is_predicted(app, visit(via=link), link)


def test_in_a_real_agents_composer(app, agent, visit, link):
    check_typing_is_predicted(app, visit(via=link), link)


def test_never_at_a_password_prompt(app, visit, link):
    app.run()
    tab = visit(via=link)
    tab.frame.evaluate(WATCH)
    starred = "for i in 1 2 3 4 5 6; do read -sn1; printf '*'; done"
    for command in ("read -sp 'Password: '", "read -s", starred):
        tab.page.keyboard.type(f"clear; {command}; echo end$?\n", delay=15)
        tab.until(lambda: "clear" not in tab.screen())
        tab.page.keyboard.type("*QZQZQ\n", delay=120)
        tab.wait_for("end0")
    guessed = "".join(tab.frame.evaluate("guessed"))
    assert "echo" in guessed
    assert not set("QZ") & set(guessed)


def test_a_wrong_guess_leaves_nothing_behind(app, visit, link):
    app.run("vim -u NONE -N -c 'inoremap q <Nop>' -c 'inoremap j <Esc>' -c startinsert")
    tab = visit(via=link)
    tab.wait_for("INSERT")
    tab.frame.evaluate(WATCH)
    tab.page.keyboard.type("abcdeqqfj0llx", delay=120)
    tab.wait_for("abdef")
    assert any("q" in text for text in tab.frame.evaluate("guessed"))
    expect(guess(tab)).to_be_empty()
    tab.matches(app)
