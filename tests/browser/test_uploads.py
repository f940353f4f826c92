"""Pictures and files, from the page to the model."""

import base64
import io

from PIL import Image
from playwright.sync_api import expect

from tests.app import RECORDER
from tests.browser.tab import PHONE
from tests.fakes.model import asking_prompt

CLIPBOARD_IMAGE = """data => {
    const png = new Blob([Uint8Array.from(atob(data), c => c.charCodeAt(0))], {type: "image/png"});
    return navigator.clipboard.write([new ClipboardItem({"image/png": png})]);
}"""


def encoded(picture, kind, **settings):
    picture.save(buffer := io.BytesIO(), kind, **settings)
    return buffer.getvalue()


def pick(tab, files):
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Attach a photo or file").tap()
    chooser.value.set_files(
        [{"name": n, "mimeType": "application/octet-stream", "buffer": b} for n, b in files.items()]
    )


def stored(app):
    return sorted((app.data / "images").glob("*"))


def test_a_pasted_screenshot_reaches_the_model(app, agent, model, visit):
    tab = visit()
    screenshot = encoded(Image.new("RGB", (300, 200), (10, 20, 200)), "PNG")
    tab.frame.evaluate(CLIPBOARD_IMAGE, base64.b64encode(screenshot).decode())
    tab.press("Control+v")
    tab.wait_for("[Image #1]")
    expect(tab.frame.locator("#tray li")).to_have_count(0)
    tab.run("SAY hello")
    tab.wait_for("olleh")
    (picture,) = model.pictures()
    assert (picture.size, picture.convert("RGB").getpixel((5, 5))) == ((300, 200), (10, 20, 200))


def test_on_a_phone_attachments_wait_for_send_and_can_be_removed(app, visit):
    app.run(RECORDER)
    tab = visit(PHONE)
    tiff = encoded(Image.new("RGB", (40, 40)), "TIFF")
    pick(
        tab,
        {
            "one.tif": tiff,
            "broken.png": b"\x89PNG\0\0",
            "two.tif": tiff,
            "<i>my</i> log": b"ERROR\n",
        },
    )
    expect(tab.notices).to_contain_text("broken.png was not attached")
    expect(tab.frame.locator("#tray li")).to_have_count(3)
    expect(tab.frame.locator("#tray progress")).to_have_count(0)
    tab.page.reload()
    expect(tab.connected().frame.locator("#tray img")).to_have_count(2)
    tab.button("Remove two.tif").tap()
    tab.until(lambda: len(stored(app)) == 2)
    assert app.received() == b""
    tab.send("look")
    picture, log = sorted(stored(app), key=lambda file: file.suffix)
    expected = f"\x1b[200~{picture} \x1b[201~\x1b[200~{log} look\x1b[201~\r"
    tab.until(lambda: app.received() == expected.encode(), app.received)
    expect(tab.frame.locator("#tray li")).to_have_count(0)


def test_a_dropped_file_is_inserted(app, visit):
    app.run(RECORDER)
    tab = visit()
    data = tab.frame.evaluate_handle("""() => {
        const data = new DataTransfer();
        data.items.add(new File(["a: 1"], "lights.yaml"));
        return data;
    }""")
    tab.frame.dispatch_event("#terminal", "drop", {"dataTransfer": data})
    tab.until(lambda: app.received().endswith(b"-lights.yaml \x1b[201~"), app.received)


def test_on_a_slow_link_a_photo_is_shrunk_and_survives_a_cut(app, visit, link):
    app.run(RECORDER)
    tab = visit(PHONE, via=link)
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = encoded(Image.effect_noise((4000, 3000), 8), "JPEG", quality=90, exif=exif)
    sizes = []
    tab.page.on(
        "requestfinished",
        lambda r: r.method == "POST" and sizes.append(int(r.all_headers()["content-length"])),
    )
    pick(tab, {"photo.jpg": photo})
    tab.message.fill("what is this")
    tab.button("Send").tap()  # before the upload has ended
    tab.until(lambda: any(file.suffix == ".part" for file in stored(app)))
    link.cut()
    expect(tab.message).to_have_value("")
    (file,) = stored(app)
    assert Image.open(file).size == (1500, 2000)
    assert sizes[-1] < len(photo) / 4
    tab.until(lambda: app.received().count(bytes(file)) == 1)


def test_a_pdf_is_stored_as_it_is_and_its_path_inserted(app, visit):
    app.run(RECORDER)
    tab, manual = visit(PHONE), b"%PDF-1.7\n\0\1\xff registers"
    pick(tab, {"Modbus map.PDF": manual})
    tab.send("read this")
    (file,) = stored(app)
    assert (file.name.endswith("-Modbus_map.pdf"), file.read_bytes()) == (True, manual)
    tab.until(lambda: f"{file} read this".encode() in app.received(), app.received)


def test_a_reload_during_an_upload_says_so(app, visit):
    app.run(RECORDER)
    tab = visit(PHONE)
    tab.page.route("**/api/uploads?*", lambda route: None)
    pick(tab, {"photo.png": encoded(Image.new("RGB", (9, 9)), "PNG")})
    expect(tab.frame.locator("#tray progress")).to_have_count(1)
    tab.page.reload()
    expect(tab.connected().notices).to_contain_text("photo.png was not attached")


def test_the_photo_of_a_held_message_can_be_swapped(app, agent, model, visit):
    tab = visit(PHONE)
    tab.send(asking_prompt(agent, "touch it"))
    expect(tab.card).to_be_visible()
    pick(tab, {"wrong.png": encoded(Image.new("RGB", (64, 64)), "PNG")})
    tab.message.fill("this one")
    tab.button("Send").tap()
    expect(tab.notices).to_contain_text("Your message is held")
    tab.button("Remove wrong.png").tap()
    pick(tab, {"right.png": encoded(Image.new("RGB", (80, 80)), "PNG")})
    tab.button("Approve").tap()
    tab.in_state("idle")
    expect(tab.notices).to_be_empty()
    tab.send("this one")
    tab.until(lambda: [picture.size for picture in model.pictures()] == [(80, 80)])
