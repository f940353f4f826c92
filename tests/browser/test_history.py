"""Scrolling back, by wheel and by finger."""

import re

from playwright.sync_api import expect

from tests.browser.tab import PHONE

TOP_LINE = """scroller => {
    const box = scroller.getBoundingClientRect();
    const caret = document.caretPositionFromPoint(box.left + 8, box.top + 12);
    return caret.offsetNode.textContent.slice(caret.offset).split("\\n")[0].trim();
}"""
# The whole history arrives within the wheel's second step: after its event, before its frame.
LATE_HISTORY = """{
    performance.getEntriesByType = () => []; // a busy machine must not pass for a slow link
    const realFetch = fetch;
    window.fetch = async (address) => {
        const response = await realFetch(address);
        if (!String(address).includes("history")) return response;
        const text = await response.text();
        window.fetched = text.length > 100_000 ? "all" : "tail";
        if (fetched === "all")
            await new Promise((go) => addEventListener("wheel", () => setTimeout(go, 5), true));
        return { ok: true, text: async () => text };
    };
}"""


def test_fifty_thousand_lines_with_colours_and_search(app, visit):
    app.run(r"printf '\033[38;2;9;99;9mfirst\nstill green\033[0m\n'; seq -f 'line %g.' 49990; cat")
    tab = visit(color_scheme="dark")
    tab.wait_for("line 49990.")
    tab.page.mouse.move(300, 300)
    tab.page.mouse.wheel(0, -100)
    expect(tab.history).to_contain_text("line 49000.")
    assert "line 499" in tab.history.evaluate(TOP_LINE)
    assert "line 49990." in tab.screen()  # tmux has not been put in copy mode
    tab.history.evaluate("scroller => scroller.scrollTop = -1e7")
    expect(tab.history).to_contain_text("still green")  # a slow link gets the rest only now
    tab.history.evaluate("scroller => scroller.scrollTop = -1e7")
    expect(tab.history.get_by_text("still green")).to_have_css("color", "rgb(9, 99, 9)")
    expect(tab.history.get_by_text("still green")).to_be_in_viewport()
    tab.button("Back to live").click()
    expect(tab.history).to_be_hidden()

    tab.button("Search history").click()
    tab.type("LINE 2345.")
    expect(tab.frame.get_by_role("search")).to_contain_text("1 of 1")
    tab.until(lambda: 2320 < float(tab.history.evaluate(TOP_LINE).split()[1]) < 2345)
    tab.press("Escape")
    for leave in (
        lambda: tab.page.mouse.wheel(0, 2000),
        lambda: tab.press("Escape"),
        lambda: tab.run("typed"),
    ):
        tab.page.mouse.move(300, 300)
        tab.page.mouse.wheel(0, -200)
        expect(tab.history).to_be_visible()
        leave()
        expect(tab.history).to_be_hidden()
    tab.wait_for("line 49990.\ntyped\ntyped")


def test_the_first_step_needs_no_round_trip(app, visit, link):
    app.run("seq 5000; cat")
    tab = visit(via=link)
    tab.wait_for("5000")
    tab.until(
        lambda: tab.frame.evaluate("performance.getEntries().some(e => e.name.includes('history'))")
    )
    link.down()
    tab.page.mouse.move(300, 300)
    tab.page.mouse.wheel(0, -190)
    assert 4950 < int(tab.history.evaluate(TOP_LINE)) < 4965


def test_history_that_arrives_during_a_scroll_keeps_the_readers_place(app, visit):
    app.run("seq 49990; cat")
    app.wait_for("49990")
    tab = visit(script=LATE_HISTORY)
    tab.page.mouse.move(300, 300)
    for fetched in ("tail", "all"):
        tab.frame.wait_for_function("wanted => window.fetched === wanted", arg=fetched)
        tab.page.mouse.wheel(0, -200)
    expect(tab.history).to_contain_text("12345")
    tab.until(lambda: tab.scrolled() == 400, tab.scrolled)


def test_a_finger_drags_flicks_and_selects(app, visit):
    app.run("seq -f 'word%g and more' 3000; cat")
    tab = visit(PHONE)
    tab.wait_for("word3000")
    devtools = tab.page.context.new_cdp_session(tab.page)

    def touch(kind, y=None, at=0):
        points = [] if y is None else [{"x": 30, "y": y}]
        devtools.send(
            "Input.dispatchTouchEvent",
            {"type": kind, "touchPoints": points, "timestamp": start + at},
        )

    for pause, glides in [(0.5, False), (0.001, True)]:
        start = tab.frame.evaluate("Date.now()") / 1000
        touch("touchStart", 100)
        for step in range(1, 6):
            touch("touchMove", 100 + step * 40, step / 100)
        tab.until(lambda: abs(tab.scrolled() - 200) < 2, tab.scrolled)
        touch("touchEnd", at=0.05 + pause)
        tab.until(lambda: tab.scrolled() > 600 if glides else tab.scrolled() < 202)
        tab.button("Back to live").click()  # the browser spends a tap on stopping the glide
        expect(tab.history).to_be_hidden()

    start = tab.frame.evaluate("Date.now()") / 1000
    touch("touchStart", tab.cell(0, 5)[1])
    word = tab.screen().split("\n")[5].split()[0]
    tab.until(lambda: tab.frame.evaluate("getSelection().toString()") == word)
    touch("touchEnd", at=1)
    assert tab.frame.evaluate("getSelection().toString()") == word


def test_search_finds_a_phrase_that_the_agent_wrapped(app, agent, visit):
    tab = visit(PHONE)
    phrase = "the porch light turns on at sunset unless somebody has switched it off by hand"
    path = "/config/" + "long_name_" * 8 + ".yaml"
    tab.send(f"SAY {f'{phrase} {path}'[::-1]}")
    tab.wait_for("porch")
    tab.in_state("idle")
    tab.menu("Search history")
    for wanted in (phrase, path):
        tab.frame.get_by_role("searchbox").fill(wanted)
        expect(tab.frame.get_by_role("search")).to_contain_text("1 of 1")
        marked = "".join(tab.history.locator("mark").all_text_contents())
        assert "\n" in marked
        assert "".join(marked.split()) == "".join(wanted.split())


def test_an_open_history_takes_in_new_lines_and_keeps_its_place(app, visit):
    app.run("seq -f 'line %g.' 5000; while read a b; do seq -f 'line %g.' $a $b; done")
    tab = visit()
    tab.wait_for("line 5000.")
    tab.button("Search history").click()
    tab.type("line 2345.")
    search = tab.frame.get_by_role("search")
    expect(search).to_contain_text("1 of 1")
    top = tab.history.evaluate(TOP_LINE)
    for first, last in [(5001, 5040), (5041, 8000)]:  # within the tail, and past it
        app.keys(f"{first} {last}", "Enter")
        expect(tab.history).to_contain_text(f"line {last}.")
        assert tab.history.evaluate(TOP_LINE) == top
        expect(tab.history.locator("mark")).to_be_in_viewport()
    tab.frame.get_by_role("searchbox").fill("line 8001.")
    expect(search).to_contain_text("No match")
    app.keys("8001 8001", "Enter")
    expect(tab.history.locator("mark")).to_be_in_viewport()

    tab.history.evaluate("scroller => getSelection().selectAllChildren(scroller)")
    expected = [str(number) for number in range(1, 8002)]
    selected = "getSelection().toString()"
    tab.until(lambda: re.findall(r"line (\d+)\.", tab.frame.evaluate(selected)) == expected)


def test_a_smaller_viewer_sees_whole_lines_and_the_way_back(app, visit):
    app.run()
    desktop = visit()
    desktop.run("seq -f '%090g end' 100")
    desktop.wait_for("100 end")
    phone = visit(PHONE)
    expect(phone.button("Fit to this screen")).to_be_visible()
    phone.menu("Search history")
    phone.type("90 end")
    expect(phone.history.locator("mark")).to_be_in_viewport(ratio=1)
    assert phone.history.evaluate("scroller => scroller.scrollWidth <= scroller.clientWidth")
    phone.button("Back to live").click()
    phone.button("Fit to this screen").click()
