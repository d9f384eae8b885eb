"""Pictures as people have them. Each must give the pixels of its plain twin."""

import io
import struct
import zlib
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageFile, ImageOps

from attn_core import InputError, picture
from attn_core.picture import open_picture
from seeing import as_file, noise

PLAIN = noise()
GREY = PLAIN.convert("L")
EXACT = {"PNG": {}, "TIFF": {}, "WEBP": {"lossless": True}}
FINE = {"quality": 100, "subsampling": "4:4:4"}
FORMS = EXACT | {"JPEG": FINE, "AVIF": FINE}
ORIENTATION = 0x0112
STORED = {  # from the upright pixels to those in the file, by the EXIF standard's table
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: a.swapaxes(0, 1)[::-1],
    7: lambda a: a.swapaxes(0, 1)[::-1, ::-1],
    8: lambda a: a.swapaxes(0, 1)[:, ::-1],
}


def assert_reads_as(content, twin, within=0):
    """As a file, and as a PIL image that has yet to be loaded."""
    for given in (content, Image.open(io.BytesIO(content))):
        opened = open_picture(given)
        assert (opened.pixels().mode, opened.preview.size) == ("RGB", twin.size)
        np.testing.assert_allclose(np.int16(opened.pixels()), twin.convert("RGB"), atol=within)


def stored(orientation):
    return Image.fromarray(STORED[orientation](np.asarray(PLAIN)))


def png(width, height, bits, kind, rows=b""):
    """For what Pillow cannot write."""
    header = struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks
    )


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("form", FORMS)
def test_a_turned_picture_stands_upright(form, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    content = as_file(stored(orientation), form, exif=exif, **FORMS[form])
    assert_reads_as(content, PLAIN, 0 if form in EXACT else 6)


@pytest.mark.filterwarnings("ignore:.*(EXIF|Truncated|Metadata)")
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("notes", [b"nonsense here", b"II*\0\xff\xff\xff\x7f", b"II*\0", b"MM"])
def test_broken_exif_does_not_keep_a_picture_from_opening(form, notes):
    assert_reads_as(as_file(PLAIN, form, exif=b"Exif\0\0" + notes, **FORMS[form]), PLAIN, 6)


def test_a_faulty_note_beside_the_orientation_does_not_hinder_turning():
    tags = [(ORIENTATION, 3, 1, b"\6\0\0\0"), (0x011A, 2, 3, b"72\0\0")]  # a resolution as text
    notes = b"II*\0\x08\0\0\0\2\0" + b"".join(struct.pack("<HHI4s", *each) for each in tags)
    assert_reads_as(as_file(stored(6), exif=b"Exif\0\0" + notes + bytes(4)), PLAIN)


@pytest.mark.parametrize(("form", "order"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2")])
def test_16_bit_grey_is_not_clipped_to_white(form, order):
    levels = (np.asarray(GREY, np.uint16) * 257).astype(order)
    assert_reads_as(as_file(Image.fromarray(levels), form), GREY)


def test_16_bit_colour():
    rows = (np.asarray(PLAIN, np.uint16) * 257).astype(">u2")
    content = png(*PLAIN.size, 16, 2, b"".join(b"\0" + row.tobytes() for row in rows))
    assert_reads_as(content, PLAIN)


@pytest.mark.parametrize(
    ("mode", "form"), [("L", "PNG"), ("1", "PNG"), ("P", "PNG"), ("P", "GIF"), ("RGB", "BMP")]
)
def test_grey_and_palettes(mode, form):
    assert_reads_as(as_file(PLAIN.convert(mode), form), PLAIN.convert(mode))


@pytest.mark.parametrize("profile", [None, b"no profile at all"])
@pytest.mark.parametrize("form", ["JPEG", "TIFF"])
def test_cmyk_without_a_usable_profile(form, profile):
    content = as_file(PLAIN.convert("CMYK"), form, icc_profile=profile, **FORMS[form])
    assert_reads_as(content, PLAIN, 3)


def test_cmyk_follows_its_profile():
    # A press whose only ink that shows is cyan, and that one is black.
    corners = b"".join(bytes([255 * (1 - c), 128, 128]) for c, *_ in product((0, 1), repeat=4))
    unit, ramp = (np.eye(3) * 65536).astype(">i4").tobytes(), bytes(range(256))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + unit + ramp * 4 + corners + ramp * 3
    header = (144 + len(table)).to_bytes(4) + b"\0\0\0\0\2\0\0\0prtrCMYKLab " + bytes(12) + b"acsp"
    profile = header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    inks = Image.new("CMYK", (2, 1), (0, 255, 0, 0))
    inks.putpixel((1, 0), (255, 0, 0, 0))
    twin = Image.fromarray(np.uint8([[255, 0]]))
    assert_reads_as(as_file(inks, "TIFF", icc_profile=profile), twin, 2)


@pytest.mark.parametrize("kind", ["RGBA", "LA", "P", "L", "RGB", "16-bit"])
def test_what_is_transparent_lies_on_white(kind):
    levels = np.uint8([[0, 90], [200, 0]])
    grey, options = Image.fromarray(levels), {"transparency": (0, 0, 0) if kind == "RGB" else 0}
    image = Image.fromarray(levels * np.uint16(257)) if kind == "16-bit" else grey.convert(kind)
    if kind.endswith("A"):
        image.putalpha(Image.fromarray(levels > 0))
    content = as_file(image, **({} if kind.endswith("A") else options))
    assert_reads_as(content, Image.fromarray(np.uint8([[255, 90], [200, 255]])))


@pytest.mark.parametrize("form", ["GIF", "PNG", "WEBP", "AVIF", "TIFF", "MPO"])
def test_of_several_frames_the_first_counts(form):
    options = FORMS.get("JPEG" if form == "MPO" else form, {})
    content = as_file(PLAIN, form, save_all=True, append_images=[noise(seed=1)], **options)
    assert Image.open(io.BytesIO(content)).n_frames == 2
    assert_reads_as(content, PLAIN, 6)


@pytest.mark.parametrize("size", [(1, 1), (500, 1), (2, 1000), (15_000, 40)])
def test_very_small_and_very_wide(size):
    assert_reads_as(as_file(noise(*size)), noise(*size))
    assert np.prod(open_picture(noise(*size)).preview.image.size) < 460_000


def test_a_pil_image_is_left_alone_and_may_change_afterwards():
    image = stored(6)
    image.getexif()[ORIENTATION] = 6
    turned = open_picture(image)
    assert (image, image.getexif()[ORIENTATION]) == (stored(6), 6)
    plain = open_picture(image := PLAIN.copy())
    image.paste("red", (0, 0, 9, 9))
    assert open_picture(image) != plain
    image.close()
    assert plain == turned and plain.pixels() == PLAIN


def test_a_closed_pil_image_is_not_just_called_damaged():
    with Image.open(io.BytesIO(as_file(PLAIN))) as never_loaded:
        pass
    (closed := PLAIN.copy()).close()
    for image in (never_loaded, closed):
        with pytest.raises(InputError, match=r"it is closed.*path"):
            open_picture(image)


def test_a_file_may_have_any_name_and_change_afterwards(tmp_path):
    (path := tmp_path / "我的 dog.txt").write_bytes(as_file(PLAIN))
    first = open_picture(str(path))
    path.write_bytes(as_file(ImageOps.mirror(PLAIN)))
    assert open_picture(path) != first and first.pixels().tobytes() == PLAIN.tobytes()


def test_greying_paints_those_boxes_alone():
    plain = open_picture(PLAIN)
    greyed, expected = plain.greyed([(0.5, 0, 1, 0.25)]), np.array(PLAIN)
    expected[:15, 45:] = 128
    np.testing.assert_array_equal(greyed.pixels(), expected)
    assert greyed.preview.image.getpixel((70, 4)) == pytest.approx((128,) * 3, abs=12)
    assert plain.pixels() == PLAIN
    assert len({plain, greyed, plain.greyed([(0, 0, 1, 1)])}) == 3


@pytest.mark.parametrize("form", [*FORMS, "GIF", "BMP"])
@pytest.mark.filterwarnings("ignore:.*(EXIF|Truncated)")
def test_a_cut_file_is_refused(form):
    content = as_file(noise(300, 200), form)
    for length in (0, 10, len(content) // 2, len(content) * 9 // 10):
        with pytest.raises(InputError, match="damaged"):
            open_picture(content[:length])


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99), r"HEIC.*JPEG"),
        (b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic" + bytes(99), r"HEIC.*JPEG"),
        (b"<svg/>", "no picture in a format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "no picture in a format"),
        (".", "Cannot read the picture"),
        ("http://127.0.0.1/dog.jpg", "'http://127.0.0.1/dog.jpg'.*on this computer"),
        ("The food was good.\0", "This model reads pictures"),
        (np.zeros((9, 9, 3), np.uint8), "fromarray"),
        (Image.new("F", (9, 9)), "floating-point"),
        (Image.new("RGB", (501, 1)), "Crop it"),
        (Image.new("RGB", (0, 0)), "0 × 0"),
    ],
    ids=lambda each: each[:24] if isinstance(each, str) else "",
)
def test_what_is_no_picture_is_explained(given, said):
    with pytest.raises(InputError, match=said):
        open_picture(given)


def test_a_50_megapixel_photo_is_admitted():
    opened = open_picture(png(8160, 6144, 1, 0, bytes(1021 * 6144)))
    assert opened.preview.size == (8160, 6144) and len(opened.preview.jpeg) < 100_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [9000, 12_000, 60_000])  # past our limit, and Pillow's two
def test_too_many_pixels_are_refused_before_any_is_read(side, monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    with pytest.raises(InputError, match="80 megapixels"):
        open_picture(png(side, side, 8, 2))


def test_too_many_bytes_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(picture, "MAX_MEGABYTES", 1)
    (path := tmp_path / "a.png").write_bytes(as_file(PLAIN) + bytes(2**20))
    with pytest.raises(InputError, match="too large"):
        open_picture(path)
