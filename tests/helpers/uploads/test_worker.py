import io
import os
import struct
import time
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image, ImageChops, ImageCms, ImageDraw

from helpers.base.errors import UserError
from helpers.base.options import Options
from helpers.uploads.store import prune
from helpers.uploads.worker import store
from tests.fakes.clock import run_for_days

SAMPLES = Path(__file__).parents[4] / "shared/samples/images"
RED = (200, 30, 30)
ORIENTATION, GPS = 0x0112, 0x8825

pillow_heif.register_heif_opener()


@pytest.fixture
def keep(tmp_path):
    def keep(content, kind=None, name="misleading.txt", **settings):
        if kind:
            content.save(buffer := io.BytesIO(), kind, **settings)
            content = buffer.getvalue()
        (tmp_path / "received").write_bytes(content)
        return tmp_path / store(tmp_path / "received", "stored", name)

    return keep


def near(colour, expected):
    return all(abs(a - b) <= 8 for a, b in zip(colour, expected, strict=True))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "HEIF", "AVIF", "BMP", "TIFF"])
def test_every_format_becomes_a_small_png_or_jpeg(keep, kind):
    file = keep(Image.new("RGB", (2400, 120), RED), kind)
    result = Image.open(file)
    assert (file.suffix, result.format) in [(".png", "PNG"), (".jpg", "JPEG")]
    assert result.size == (2000, 100)
    assert near(result.getpixel((9, 9)), RED)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_it_is_turned_upright_and_loses_its_location(keep, kind):
    picture = Image.new("RGB", (120, 60), "white")
    picture.paste(RED, (0, 0, 30, 30))
    exif = Image.Exif()
    exif[ORIENTATION], exif[GPS] = 6, {1: "N", 2: (52.0, 31.0, 0.0)}
    file = keep(picture, kind, exif=exif.tobytes())
    result = Image.open(file)
    assert result.size == (60, 120)
    assert near(result.getpixel((50, 10)), RED)
    assert not result.getexif()
    assert b"Exif" not in file.read_bytes()


def test_a_screenshot_keeps_every_pixel(keep):
    screenshot = Image.new("RGBA", (900, 500), "white")
    ImageDraw.Draw(screenshot).text((5, 5), "automation: lights", fill=(*RED, 120))
    result = Image.open(keep(screenshot, "PNG"))
    assert ImageChops.difference(result, screenshot).getbbox(alpha_only=False) is None


def test_noise_still_fits_the_size_limit(keep):
    noise = Image.frombytes("RGB", (2000, 2000), os.urandom(12_000_000))
    assert keep(noise, "BMP").stat().st_size <= 3_500_000


def test_colours_stay_true(keep):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"_XYZ").replace(b"bXYZ", b"rXYZ").replace(b"_XYZ", b"bXYZ")
    cases = [
        (Image.new("RGB", (9, 9), RED[::-1]), "PNG", {"icc_profile": swapped}, RED),
        (Image.new("RGB", (9, 9), RED), "PNG", {"icc_profile": b"broken"}, RED),
        (Image.new("RGB", (9, 9), RED).convert("CMYK"), "JPEG", {}, RED),
        (Image.new("I;16", (9, 9), 0x8000), "PNG", {}, (128, 128, 128)),
        (Image.new("1", (9, 9), 1), "TIFF", {}, (255, 255, 255)),
    ]
    for picture, kind, settings, expected in cases:
        assert near(Image.open(keep(picture, kind, **settings)).getpixel((4, 4)), expected)


def test_too_many_pixels_are_refused_from_the_header(keep):
    Image.new("RGB", (1, 1)).save(buffer := io.BytesIO(), "BMP")
    header = buffer.getvalue()
    with pytest.raises(UserError, match="121 megapixels; the limit is 110"):
        keep(header[:18] + struct.pack("<ii", 11_000, 11_000) + header[26:])


@pytest.mark.parametrize(
    ("content", "name", "expected", "suffix"),
    [
        (b"\xef\xbb\xbfa: 1\r\n", "my lights.yaml", b"\xef\xbb\xbfa: 1\r\n", "-my_lights.yaml"),
        ("küche".encode("utf-16"), "a.log", "küche".encode(), "-a.log"),
        (b"\x1b[31mERROR\xe9\n", "shot.png", b"\x1b[31mERROR\xe9\n", "-shot.png.txt"),
        (b"BMW charger log, unit 1 of 2\n", "a.log", b"BMW charger log, unit 1 of 2\n", "-a.log"),
    ],
)
def test_text_is_kept_under_a_name_that_no_agent_takes_for_a_picture(
    keep, content, name, expected, suffix
):
    file = keep(content, name=name)
    assert (file.read_bytes(), file.name) == (expected, f"stored{suffix}")


@pytest.mark.skipif(not SAMPLES.exists(), reason="the sample photos are not beside the checkout")
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("Landscape_6.jpg", (1800, 1200)),
        ("Portrait_5.jpg", (1200, 1800)),
        ("arrow.heic", (1500, 2000)),
    ],
)
def test_real_photos(keep, name, size):
    result = Image.open(keep((SAMPLES / name).read_bytes()))
    assert (result.format, result.size, dict(result.getexif())) == ("JPEG", size, {})


def test_old_files_go_first_by_age_and_by_size(paths):
    paths.images.mkdir(parents=True)
    for name, days, mib in [("new", 0, 40), ("older", 1, 20), ("excess", 2, 20), (".part", 1, 0)]:
        with (paths.images / name).open("wb") as file:
            file.truncate(mib << 20)
        os.utime(paths.images / name, (0, time.time() - days * 86_400 - 60))
    prune(paths, Options(image_keep_mib=64))
    assert sorted(os.listdir(paths.images)) == ["new", "older"]
    prune(paths, Options(image_keep_days=1))
    assert len(os.listdir(paths.images)) == 2  # only the clock says that a day has passed
    run_for_days(paths, 1.001)
    os.utime(paths.images / "older", (0, time.time() - 2 * 86_400))
    prune(paths, Options(image_keep_days=1))
    assert os.listdir(paths.images) == ["new"]
