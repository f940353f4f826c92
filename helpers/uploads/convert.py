"""Turns a picture into one that every model takes: upright, sRGB, small, with no metadata."""

import io
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageCms, ImageOps

from helpers.base.errors import UserError

MAX_PIXELS = 110_000_000
MAX_SIDE = 2_000
MAX_BYTES = 3_500_000
PHOTO_FORMATS = {"JPEG", "MPO", "HEIF", "AVIF"}


def open_image(source: Path) -> Image.Image:
    """Read only the header. Raise UnidentifiedImageError for anything that is no picture."""
    formats = ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"]
    with source.open("rb") as file:
        head = file.read(12)
    if b"\0" not in head:
        formats.remove("BMP")  # its signature is two letters, with which a text may begin
    brand = head[4:]
    if brand.startswith(b"ftyp") and find_spec("pillow_heif"):
        import pillow_heif

        pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False)
        formats.append("HEIF")
    elif brand.startswith(b"ftyphei"):
        raise UserError("HEIC photos need the `heic` extra, which is not installed.")
    Image.MAX_IMAGE_PIXELS = None  # our own limit follows, with a clearer message
    image = Image.open(source, formats=formats)
    if image.width * image.height > MAX_PIXELS:
        size = f"{image.width * image.height / 1e6:.0f}"
        raise UserError(f"The picture has {size} megapixels; the limit is {MAX_PIXELS // 10**6}.")
    return image


def convert(image: Image.Image) -> tuple[str, bytes]:
    """Return the new file's extension and content. All but photos stay lossless if they fit."""
    is_photo = image.format in PHOTO_FORMATS
    scale = min(1, MAX_SIDE / max(image.size))
    image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image.load()
    profile = image.info.get("icc_profile")
    ImageOps.exif_transpose(image := _shrunk(image), in_place=True)
    image = _in_srgb(image, profile)
    image.info.clear()
    if not is_photo or image.has_transparency_data:
        if len(content := _encode(image, "PNG", compress_level=3)) <= MAX_BYTES:
            return ".png", content
        image = _on_white(image)
    for quality in (90, 75, 50):
        content = _encode(image, "JPEG", quality=quality, subsampling=0 if quality == 90 else 2)
        if len(content) <= MAX_BYTES:
            break
    return ".jpg", content


def _shrunk(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data and image.mode != "RGBA":
        image = image.convert("RGBA")
    elif image.mode not in ("RGB", "RGBA", "L", "CMYK"):
        image = image.convert("RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    return image


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    mode = "RGBA" if image.mode == "RGBA" else "RGB"
    if profile:
        with suppress(ImageCms.PyCMSError):  # a broken profile is ignored, as browsers do
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode)
                or image
            )
    return image.convert(mode)


def _on_white(image: Image.Image) -> Image.Image:
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


def _encode(image: Image.Image, kind: str, **settings: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **settings)
    return buffer.getvalue()
