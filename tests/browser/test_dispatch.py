"""`,,` commands, and the transcript in the page."""

from playwright.sync_api import expect

from tests.app import RECORDER
from tests.browser.tab import PHONE


def result(tab):
    return tab.frame.get_by_role("region", name="Command output")


def test_it_runs_while_a_real_agent_is_busy_and_never_reaches_the_model(app, agent, model, visit):
    tab = visit()
    tab.run("HOLD")
    tab.in_state("working")
    tab.run(",,echo x >>ran; printf ',%s' ,touch; echo ' again'; exit 3")
    expect(result(tab)).to_contain_text("Exit code 3")
    expect(result(tab)).to_contain_text(",,touch again")
    model.release()
    tab.in_state("idle")
    tab.run("SAY one, two,, three")
    tab.wait_for("eerht ,,owt ,eno")
    assert ">>ran" not in model.seen()
    assert not any(prompt.startswith(",") for prompt in model.prompts())

    tab.button("Send to agent").click()
    tab.until(lambda: any(",,touch again" in prompt for prompt in model.prompts()))
    assert (app.config / "ran").read_text() == "x\n"
    assert not (app.config / "again").exists()


def test_other_commas_are_text_and_a_paste_never_runs(app, visit):
    app.run("cat >received")
    tab = visit()
    field = tab.frame.get_by_label("Shell command")
    for line in (", one", "a,,b", ",x,,"):
        tab.run(line)
    tab.type("oops")
    for _ in "oops":
        tab.press("Backspace")
    tab.type(",,never")
    expect(field).to_have_value(",,never")
    tab.press("Escape")
    tab.set_clipboard(",,touch pasted\n")
    tab.press("Control+v")
    expect(field).to_have_value(",,touch pasted")
    assert len(app.status()["windows"]) == 1
    tab.press("Enter")
    tab.until((app.config / "pasted").exists)
    expect(field).to_be_hidden()
    tab.type(",,touch one\n,,touch two\nend\n")
    tab.until(lambda: (app.config / "one").exists() and (app.config / "two").exists())
    tab.until(lambda: app.received() == b", one\na,,b\n,x,,\nend\n", app.received)


def test_quoting_several_lines_binary_and_huge_output(app, visit):
    app.run(RECORDER)
    tab = visit(PHONE)
    tab.send(""",, cat <<'END' | tr a-z A-Z\nit's "<b>" #{pid} $x;\nEND\nbasename "$PWD";""")
    expect(result(tab)).to_contain_text("Exit code 0")
    tab.button("Copy").tap()
    tab.until(lambda: tab.clipboard() == """IT'S "<B>" #{PID} $X;\nconfig""", tab.clipboard)
    tab.send(r",,head -c 300000 /bin/bash; printf '\033\\\033c'; echo binary-$?")
    expect(result(tab)).to_contain_text("binary-0")
    tab.send(",,yes $(printf '%0999d' 0) | head -c 100M; echo; echo huge-$?; exit 5")
    expect(result(tab)).to_contain_text("Exit code 5", timeout=80_000)
    tab.until(lambda: "huge-0" in result(tab).text_content() + tab.screen())
    assert app.received() == b""


def test_a_long_command_gets_the_terminal_and_is_interactive(app, visit):
    app.run(RECORDER)
    tab = visit()
    tab.run(",,read -p 'name? ' name; echo hello $name")
    tab.wait_for("name?")
    tab.run("house")
    tab.wait_for("hello house")
    expect(result(tab)).to_contain_text("Exit code 0")
    tab.button("Close the output").click()
    tab.wait_for("ready")


def test_output_and_exit_code_outlast_a_reload_and_reach_another_device(app, visit):
    app.run(RECORDER)
    tab = visit(PHONE)
    tab.send(",,echo out$((6*7)); exit 4")
    expect(result(tab)).to_contain_text("Exit code 4")
    tab.page.reload()
    other = visit()
    other.menu("Show the last command")
    for one in (tab, other):
        expect(result(one)).to_contain_text("out42")
        expect(result(one)).to_contain_text("Exit code 4")


def test_the_transcript_can_be_searched_and_downloaded(app, visit):
    app.run()
    tab = visit()
    tab.run("seq -f 'entry %g.' 400")
    tab.until(lambda: "entry 400." in app.transcript())
    tab.menu("Transcript")
    panel = tab.frame.get_by_role("dialog", name="Transcript")
    panel.get_by_role("searchbox").fill("entry 17.")
    expect(panel).to_contain_text("1 of 1")
    with tab.page.expect_download() as download:
        panel.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == app.transcript()
