"""A short journey in WebKit, the engine of every browser on an iPhone."""

import os
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By

from tests.browser.tab import SCREEN
from tests.waiting import until

# What iOS 16.4, the oldest that the Companion app runs on, does not have.
AS_OLD_IPHONE = """
    delete Document.prototype.caretPositionFromPoint;
    delete CSS.highlights;
    document.head.append(Object.assign(document.createElement("style"),
        {textContent: "* { content-visibility: visible !important }"}));
    window.faults = [];
    for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
        addEventListener(kind, e => faults.push(`${e.message ?? e.reason ?? e.blockedURI}`));
"""
LONG_PRESS = """
    const stage = document.getElementById("stage"), box = stage.getBoundingClientRect();
    stage.setPointerCapture = () => {};  // it takes only a real finger
    stage.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true, isPrimary: true,
        pointerType: "touch", clientX: box.left + 20, clientY: box.top + 50}));
"""


@pytest.fixture
def webkit():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}"}
            options = webdriver.WebKitGTKOptions()
            options.binary_location = str(next(Path("/usr/lib").glob("*/webkit*/MiniBrowser")))
            options.add_argument("--automation")
            service = webdriver.WebKitGTKService("/usr/bin/WebKitWebDriver", env=environment)
            with webdriver.WebKitGTK(options, service) as driver:
                driver.implicitly_wait(30)
                yield driver
        finally:
            screen.terminate()


def test_load_type_bar_history_and_a_panel(app, webkit):
    def find(selector):
        return webkit.find_element(By.CSS_SELECTOR, selector)

    def click(label):
        webkit.find_element(By.XPATH, f"//button[.='{label}' or @aria-label='{label}']").click()

    def screen():
        return webkit.execute_script(f"return ({SCREEN})()")

    def wait_for(text):
        until(lambda: text in screen(), explain=screen)

    app.run()
    webkit.get(app.url)
    find("#status[data-state=running]")
    webkit.execute_script(AS_OLD_IPHONE)
    wait_for("$")
    find(".xterm-screen").click()
    ActionChains(webkit).send_keys("echo typed-$((6*7))", Keys.ENTER).perform()
    wait_for("typed-42")

    click("Command bar")
    find("#message").send_keys("seq -f 'word%g and more' 20000")
    click("Send")
    wait_for("word20000 and more\n$")

    wheel = ActionChains(webkit).scroll_from_origin(ScrollOrigin(find("#stage"), 0, 0), 0, -300)
    wheel.perform()
    wheel.reset_actions()
    until(lambda: "typed-42" in find("#history .text").get_property("textContent"))
    assert 0 < find("#history .text").get_property("innerText").count("\n") < 1000  # laid out
    click("Search history")
    find("#history input").send_keys("word1234 and")
    until(lambda: find("#history [role=status]").text == "1 of 1")
    mark, stage = find("#history mark"), find("#stage").rect
    assert mark.text == "word1234 and"
    assert stage["y"] < mark.rect["y"] < stage["y"] + stage["height"]
    click("Back to live")

    webkit.execute_script(LONG_PRESS)
    until(lambda: webkit.execute_script("return `${getSelection()}`").startswith("word199"))
    click("Back to live")

    click("Menu")
    click("Settings")
    until(lambda: "Theme" in find("dialog[open]:not(#menu)").text)
    assert webkit.execute_script("return faults") == []
