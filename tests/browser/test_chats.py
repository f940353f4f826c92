"""The Chats panel, with the real Codex behind it."""

import json
import os
import time

import pytest
from playwright.sync_api import expect

from helpers.tasks.records import Exchange, Task
from helpers.tasks.store import open_store
from tests.browser.tab import PHONE
from tests.tasks import Tasks, saying, writing

ANSWER = """The **hall light** is fine &amp; on.

| Entity | State |
|---|---|
| `light.hall` | on |

- [the manual](https://example.com/manual)
- [trap](javascript:alert(1)) ![pixel](https://example.com/pixel.png)

<img src=x onerror=alert(1)><script>alert(1)</script>

QUESTION: Shall I write that down?"""


@pytest.fixture
def tasks(app):
    app.set_options(codex_mcp=False)
    return Tasks(app.run())


def test_the_field_grows_with_its_text(tasks, visit):
    tab = visit(PHONE)
    tab.menu("Chats")
    tab.button("New chat").click()
    field = tab.page.get_by_role("textbox", name="Prompt")
    empty = field.bounding_box()["height"]
    field.fill("one\ntwo\nthree\nfour")
    assert field.bounding_box()["height"] > 2 * empty
    field.fill("")
    assert field.bounding_box()["height"] == empty


def send(panel, prompt):
    panel.get_by_role("textbox", name="Prompt").fill(prompt)
    panel.get_by_role("button", name="Send").click()


def test_a_chat_from_its_first_prompt_to_an_undo(tasks, app, visit):
    tab = visit()
    tab.menu("Chats")
    panel = tab.page.get_by_role("dialog", name="Chats")
    send(panel, saying(ANSWER))
    answer = panel.locator(".markdown").first
    expect(answer).to_contain_text("The hall light is fine & on.")
    expect(answer.get_by_role("cell", name="light.hall")).to_be_visible()
    expect(answer).to_contain_text("<script>alert(1)</script>")
    assert answer.get_by_role("link").all_inner_texts() == ["the manual", "pixel"]
    expect(answer.locator("img, script")).to_have_count(0)
    expect(panel.get_by_role("navigation")).to_contain_text("Needs your answer")

    file = app.config / "note.txt"
    send(panel, writing("codex", file, "noted"))
    expect(panel.get_by_role("region", name="Approval")).to_contain_text("noted")
    expect(panel.locator("li.edit")).to_contain_text("note.txt")
    tab.press("Escape")
    expect(tab.card.locator(".added")).to_have_text("+noted")
    tab.button("Approve").click()
    expect(tab.card).to_have_count(0)
    tab.menu("Chats")
    panel.get_by_role("button", name="Done").click()
    assert file.read_text() == "noted\n"
    panel.get_by_role("button", name="Undo").click()
    expect(tab.page.get_by_role("dialog", name="Change Desk")).to_contain_text("Undone")
    assert not file.exists()
    tab.button("Close").click()
    tab.menu("Chats")
    panel.get_by_role("button", name="Done").click()
    expect(panel).to_contain_text("Its changes were undone.")


def test_the_list_pages_resizes_and_folds_away(tasks, visit):
    with open_store(tasks.paths, write=True) as store:
        for number in range(35):
            key = os.urandom(6).hex()
            store.add_task(Task(key, "codex", f"Chat number {number}.", "failed", time.time(), 0))
            store.add_exchange(
                Exchange(task_id=key, prompt="Hello", created=0, status="failed"), ""
            )
    tab = visit()
    tab.menu("Chats")
    chats = tab.page.get_by_role("navigation", name="Chats")
    rows = chats.get_by_role("listitem")
    expect(rows).to_have_count(30)
    expect(rows.first).to_contain_text("Chat number 34.")
    tab.button("Load older").click()
    expect(rows.last).to_contain_text("Chat number 0.")
    expect(tab.button("Load older")).to_be_hidden()
    tab.page.get_by_role("separator").hover()
    tab.page.mouse.down()
    tab.page.mouse.move(400, 300)
    tab.page.mouse.up()
    assert chats.bounding_box()["width"] == 400

    phone = visit(PHONE, color_scheme="dark")
    phone.menu("Chats")
    chats = phone.page.get_by_role("navigation", name="Chats")
    chats.get_by_role("button", name="Chat number 34.").wait_for()
    chats.get_by_role("button", name="Chat number 34.").click()
    expect(chats).to_be_hidden()
    expect(phone.page.get_by_role("log")).to_contain_text("Hello")
    panel = phone.page.get_by_role("dialog", name="Chats")
    expect(panel.get_by_role("button", name="Send")).to_be_hidden()  # it never got a conversation
    expect(phone.button("Open in terminal")).to_be_hidden()
    phone.button("Ask in a new chat").click()
    expect(phone.page.get_by_role("textbox", name="Prompt")).to_have_value("Hello")
    phone.button("All chats").click()
    expect(chats).to_be_visible()


def test_a_request_shows_over_the_list_and_each_chat_opens_its_own_changes(tasks, app, visit):
    for name in ("first", "second"):
        task = tasks.start(f"The {name}\n{writing('codex', app.config / f'{name}.txt', name)}")
        if name == "first":
            tasks.answer(task)
            tasks.ended(task)
            tab = visit(PHONE)
            tab.menu("Chats")
    panel = tab.page.get_by_role("dialog", name="Chats")
    expect(panel.get_by_role("button", name="The second")).to_contain_text("Needs approval")
    expect(panel.get_by_role("region", name="Approval")).to_contain_text("second.txt")
    panel.get_by_role("button", name="Approve").click()
    tasks.ended(task)
    panel.get_by_role("button", name="The first").click()
    tab.button("See the changes").click()
    desk = tab.page.get_by_role("dialog", name="Change Desk")
    expect(desk.locator(".turn")).to_have_count(2)
    expect(desk.locator("ins")).to_have_text(["first"])


def test_a_hidden_tab_says_so(app, visit):
    app.run()
    sent = "window.sent = []; const { send } = WebSocket.prototype;"
    sent += "WebSocket.prototype.send = function (data) { sent.push(data); send.call(this, data) }"
    tab = visit(script=sent)
    tab.page.evaluate("""() => {
        Object.defineProperty(document, "hidden", {value: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }""")
    said = [
        json.loads(one)
        for one in tab.page.evaluate("sent.filter(one => one.length)")
        if isinstance(one, str)
    ]
    assert [one["visible"] for one in said if one["type"] == "seen"] == [True, False]
