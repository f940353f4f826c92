"""Typing, drawing and the windows."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.app import RECORDER
from tests.browser.tab import PHONE
from tests.fakes.agent_home import ROOT
from tests.fakes.model import asking_prompt
from tests.waiting import until


def test_a_real_agent_answers_asks_and_survives_a_reload(app, agent, model, visit):
    tab = visit()
    tab.in_state("idle")
    tab.type("first line")
    tab.press("Shift+Enter")
    tab.run("SAY hello")
    tab.wait_for("olleh")
    assert any("first line\nSAY hello" in prompt for prompt in model.prompts())
    tab.matches(app)

    tab.press("Control+z")  # nothing could bring it back
    tab.run("HOLD")
    tab.in_state("working")
    model.release()
    tab.in_state("idle")
    app.cli("send", asking_prompt(agent, "touch approved"))
    expect(tab.status).to_contain_text("Waiting for approval")
    tab.until(lambda: app.agent()["dialog"])
    tab.until(lambda: tab.press("Enter") or (app.config / "approved").exists())
    tab.wait_for("tool finished")

    app.cli("send", "LINES 2000")
    tab.wait_for("answer line 2000.")
    tab.in_state("idle")
    pid = app.agent()["pid"]
    tab.page.reload()
    tab.connected().matches(app)
    assert app.agent()["pid"] == pid
    tab.page.mouse.move(300, 300)
    tab.page.mouse.wheel(0, -100_000)
    expect(tab.history).to_contain_text("answer line 1.\n")


def test_vim_and_less_look_as_they_do_in_tmux(app, visit):
    (app.config / "long").write_text("".join(f"line {n} 日本語 🙂\n" for n in range(1, 500)))
    app.run()
    tab = visit()
    tab.run("vim -u NONE -c 'set enc=utf-8 mouse=a ttymouse=sgr' long")
    tab.wait_for("line 9 日本語")
    tab.until(lambda: tab.frame.evaluate("term.modes.mouseTrackingMode") != "none")
    tab.page.mouse.click(*tab.cell(0, 4))
    tab.type("iclicked ")
    tab.wait_for("clicked line 5")
    tab.matches(app)
    app.wait_for_settled_input()
    app.kill()
    app.start()
    tab.until(lambda: app.status()["viewers"] == 1)
    tab.connected().matches(app)
    tab.press("Escape")
    tab.run(":wq")
    tab.until(lambda: tab.screen().endswith("\n$"))
    tab.run("less long")
    tab.until(lambda: "clicked line 5" in tab.screen() and tab.screen().endswith("\nlong"))
    tab.page.set_viewport_size({"width": 700, "height": 500})
    tab.until(lambda: tab.size() == app.size() and tab.size()[0] < 80)

    def wheel_reaches_less():
        tab.page.mouse.wheel(0, 300)
        return "clicked" not in tab.screen()

    tab.until(wheel_reaches_less)
    tab.matches(app)
    tab.press("q")
    tab.until(lambda: tab.screen().endswith("\n$"))


def test_colour_wide_characters_and_composition(app, visit):
    app.run(rf"printf '\033[38;2;1;2;3mT\033[0m日🙂|\n'; {RECORDER}")
    tab = visit()
    tab.wait_for("ready")
    cells = "[0, 1, 3, 5].map(x => term.buffer.active.getLine(0).getCell(x))"
    assert tab.frame.evaluate(f"{cells}.map(cell => cell.getChars())") == ["T", "日", "🙂", "|"]
    assert tab.frame.evaluate(f"{cells}[0].getFgColor()") == 0x010203
    devtools = tab.page.context.new_cdp_session(tab.page)
    for text in ("に", "にほん"):
        end = len(text)
        devtools.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": end, "selectionEnd": end}
        )
    devtools.send("Input.insertText", {"text": "日本"})
    tab.until(lambda: app.received() == "日本".encode(), app.received)


def test_shell_tabs_are_each_viewers_own_choice(app, visit):
    app.run("echo the-agent; cat")
    tab, other = visit(), visit()
    tab.button("Shell").click()
    tab.run("echo in-$(basename $PWD)")
    tab.wait_for("in-config")
    tab.button("New shell").click()
    tab.run("echo second-$((1+1))")
    tab.wait_for("second-2")
    assert "in-config" not in tab.screen()
    tab.page.reload()
    tab.connected().wait_for("second-2")
    expect(other.button("Shell 2")).to_be_visible()
    assert "the-agent" in other.screen()
    tab.run("exit")
    expect(other.button("Shell 2")).to_have_count(0)
    tab.button("Agent").click()
    tab.wait_for("the-agent")


def test_the_viewer_who_last_typed_sets_the_size(app, visit):
    app.run()
    desktop = visit()
    desktop.run("echo one")
    desktop.until(lambda: app.size() == desktop.size())
    phone = visit(PHONE)
    phone.page.set_viewport_size({"width": 320, "height": 600})
    expect(phone.button("Fit to this screen")).to_be_visible()
    assert app.size() == desktop.size()
    phone.send("echo two")
    phone.until(lambda: app.size() == phone.size())
    desktop.press("x")
    desktop.until(lambda: app.size() == desktop.size())
    phone.button("Fit to this screen").click()
    phone.until(lambda: app.size() == phone.size())
    phone.page.close()
    desktop.until(lambda: app.size() == desktop.size())


def test_an_exit_leaves_last_words_and_one_key_restarts(app, visit):
    app.run("echo started-$$; read line; echo last words; exit 3")
    tab = visit()
    tab.wait_for("started")
    tab.press("Enter")
    expect(tab.notices).to_contain_text("exit code 3")
    tab.wait_for("last words")
    for name in ("Restart", "Use Codex", "Use Claude Code", "Open a shell"):
        expect(tab.button(name)).to_be_visible()
    tab.wait_for("Enter starts it")
    tab.press("Enter")
    tab.in_state("running")
    expect(tab.notices).to_be_empty()
    tab.wait_for(f"started-{app.agent()['pid']}")
    tab.press("Enter")
    tab.button("Use Codex").click()
    tab.in_state("idle")
    tab.wait_for("OpenAI Codex")


def test_an_agent_that_hangs_or_is_missing_is_named(app, visit, tmp_path):
    (tmp_path / "agents/claude").mkdir(parents=True)
    (tmp_path / "agents/claude/claude").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "agents/claude/claude").chmod(0o755)
    app.env["AGENT_TERMINAL_AGENTS_DIR"] = str(tmp_path / "agents")
    app.start("--agent", "codex")
    tab = visit()
    expect(tab.notices).to_contain_text("Codex is not installed")
    tab.button("Install Codex").click()
    tab.wait_for("Installing Codex")
    tab.menu("Switch to Claude Code")
    expect(tab.notices).to_contain_text("Claude Code has shown nothing")
    tab.button("Open a shell").click()
    tab.run("echo $((6*7))")
    tab.wait_for("42")


def test_font_size_and_theme_are_kept(app, visit):
    app.run()
    tab = visit(color_scheme="light")
    cols = tab.size()[0]
    light = tab.frame.evaluate("term.options.theme.background")
    tab.menu("Settings")
    tab.button("Larger text").click()
    tab.frame.get_by_label("Theme").select_option("dark")
    tab.until(lambda: app.size()[0] == tab.size()[0] < cols)
    tab.page.reload()
    assert tab.connected().size()[0] < cols
    assert tab.frame.evaluate("term.options.theme.background") != light
    screen = tab.frame.locator(".xterm-screen").bounding_box()
    assert 600 < screen["y"] + screen["height"] <= 640
    assert 970 < screen["x"] + screen["width"] <= 1000


def test_keyboard_and_screen_reader(app, visit):
    app.run()
    axe = (ROOT / "node_modules/axe-core/axe.min.js").read_text()
    for scheme in ("light", "dark"):
        phone = visit(PHONE, script=axe, color_scheme=scheme)
        phone.send(",,echo result")
        expect(phone.frame.get_by_role("log")).to_contain_text("result")
        assert (
            phone.frame.evaluate(
                "axe.run().then(r => r.violations.map(v => [v.id, v.nodes[0].html]))"
            )
            == []
        )
    tab = visit()
    tab.press("F6")
    expect(tab.button("Agent")).to_be_focused()
    tab.press("Shift+Tab")
    tab.press("Enter")
    tab.run("echo spoken$?")
    expect(tab.frame.get_by_role("list").first).to_contain_text("spoken0")


def test_text_comes_back_after_the_gpu_is_lost(app, visit):
    real_gpu = """
        const get = OffscreenCanvas.prototype.getContext;
        OffscreenCanvas.prototype.getContext = function (kind, options) {
          if (kind !== "webgl2") return get.call(this, kind, options);
          return { getExtension: () => ({ loseContext() {} }), getParameter: () => "A GPU" };
        }"""
    app.run("echo still-here; cat")
    tab = visit(script=real_gpu)
    expect(tab.frame.locator(".xterm-rows")).to_have_count(0)
    tab.frame.evaluate("""() => [...document.querySelectorAll("canvas")]
        .map(canvas => canvas.getContext("webgl2")).find(Boolean)
        .getExtension("WEBGL_lose_context").loseContext()""")
    expect(tab.frame.locator(".xterm-rows")).to_contain_text("still-here")


@pytest.mark.parametrize("slow", [True, False])
def test_after_a_flood_the_screen_is_exact(app, visit, link, slow):
    cells = (
        f"\x1b[38;2;{n % 251};{n % 241};9;48;2;7;{n % 239};{n % 233}m{n % 10}" for n in range(9000)
    )
    (app.config / "colours").write_text("".join(cells) + "\x1b[0m\n")
    app.run()
    tab = visit({"viewport": {"width": 1600, "height": 1000}}, via=link if slow else None)
    tab.run("base64 /dev/urandom")
    tab.until(lambda: len(tab.screen()) > 1000)
    tab.press("Control+c")
    tab.run("seq 200000; cat colours; echo end$?")  # one screen of these is ten windows
    tab.wait_for("end0\n$")
    tab.matches(app)
    last_cell = "term.buffer.active.getLine(term.rows - 1).getCell(0).isAttributeDefault()"
    assert tab.frame.evaluate(last_cell)


def test_every_key_belongs_to_the_program(app, visit):
    app.run(RECORDER)
    tab = visit()
    tab.wait_for("ready")
    for key in ("Control+b", "d", "Control+b", "["):
        tab.press(key)
    tab.type("a🩷b🫩c")  # newer than some C libraries
    tab.until(lambda: app.received() == "\x02d\x02[a🩷b🫩c".encode(), app.received)
    expect(tab.notices).to_be_empty()
    columns = "new Promise(done => term.write('\\r🩷🛜', () => done(term.buffer.active.cursorX)))"
    assert tab.frame.evaluate(columns) == 4


def test_closing_a_shell_asks_first_if_a_program_runs(app, visit):
    app.run()
    tab, questions = visit(), []

    def refuse_then_agree(question):
        """It answers at once, since the click that opens a question may wait for it to close."""
        questions.append(question.message)
        question.dismiss() if len(questions) == 1 else question.accept()

    tab.page.on("dialog", refuse_then_agree)
    tab.button("Shell").click()
    tab.button("New shell").click()
    tab.button("Close Shell 2").click()
    expect(tab.button("Shell 2")).to_have_count(0)
    assert not questions

    tab.button("Shell").click()
    tab.button("New shell").click()
    expect(tab.button("Close Shell 2")).to_be_visible()
    tab.run("vim -u NONE notes")
    tab.wait_for('"notes"')
    tab.button("Close Shell 2").click()
    assert until(lambda: tab.page.wait_for_timeout(1) or questions)[0].startswith("vim ")
    tab.press("Control+z")
    tab.wait_for("Stopped")
    tab.button("Close Shell 2").click()
    expect(tab.button("Shell 2")).to_have_count(0)
    assert len(questions) == 2


def test_after_a_kill_typed_text_and_the_conversation_come_back(app, agent, visit):
    tab = visit()
    tab.run("SAY before")
    tab.wait_for("erofeb")
    for text, restart in [
        ("by Enter", lambda: tab.press("Enter")),
        ("by the button", lambda: tab.button("Restart").click()),
    ]:
        tab.in_state("idle")
        os.kill(app.agent()["pid"], signal.SIGKILL)
        tab.wait_for("Enter starts it.\n›")
        above, _, below = tab.screen().partition("\n\nThe agent is not running.")
        assert "Killed" not in above
        assert re.split("[›❯]", above)[-1].count("\n") >= 2, above  # the prompt's footer is whole
        assert below == " Enter starts it.\n›"
        tab.type(text)
        tab.wait_for(f"› {text}")
        restart()
        tab.until(lambda: app.agent()["state"] == "idle" and text in app.screen())
        tab.wait_for("erofeb")
    os.kill(app.agent()["pid"], signal.SIGKILL)
    tab.button("New conversation").click()
    tab.until(lambda: app.agent()["state"] == "idle" and "erofeb" not in app.screen())


BAR_COLOURS = """text => {
    const view = document.querySelector("#history:not([hidden])") ?? term.element;
    const row = [...view.querySelectorAll("span")].find(span => span.textContent.includes(text));
    const {color, backgroundColor} = row ? getComputedStyle(row) : {};
    return [color, backgroundColor].map(colour => Number(colour?.match(/\\d+/)[0]));
}"""


@pytest.mark.parametrize(
    ("agent", "told"),
    [("claude", None), ("codex", None), ("codex", "#fafafa"), ("codex", "#111111")],
)
def test_each_viewer_sees_the_agent_in_its_own_theme(app, visit, agent, told):
    """Codex asks for the background, and tmux answers with that of some viewer, or not at all."""
    app.run_agent(agent)
    if told:
        app.tmux("set", "-g", "window-style", f"fg=#808080,bg={told}")
        app.cli("restart")
        until(lambda: "Ask Codex" in app.screen() and "─" * 20 not in app.screen())
        app.tmux("set", "-gu", "window-style")
    light, dark = visit(color_scheme="light"), visit(color_scheme="dark")
    assert app.cli("send", "SAY bar").stderr == ""

    def looks(tab, theme):
        def is_right():
            text, bar = tab.frame.evaluate(BAR_COLOURS, "SAY bar")
            return text < 60 < 220 < bar if theme == "light" else 0 < bar < 90 < 200 < text

        tab.until(is_right, lambda: tab.frame.evaluate(BAR_COLOURS, "SAY bar"))

    looks(light, "light")
    looks(dark, "dark")
    dark.page.emulate_media(color_scheme="light")
    looks(dark, "light")
    if agent == "codex":
        app.keys("/mod")
        light.until(lambda: light.frame.evaluate(BAR_COLOURS, "/model")[1] > 90)  # its selection
    light.button("Search history").click()
    expect(light.history).to_contain_text("SAY bar")
    looks(light, "light")
