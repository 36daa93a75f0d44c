"""`opennpu run` takes inputs as NumPy and Pillow save them."""

import io
import random
import struct
import zipfile
import zlib

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest
from PIL import Image, ImageOps

import models
from support import KINDEST, cli

VALUES = np.arange(24).reshape(2, 3, 4)
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
# A smooth picture, on which two decoders of JPEG or two resizers agree closely.
SLOPE = (np.indices((48, 64)).transpose(1, 2, 0) @ [[4, 1, 2], [1, 3, 2]]).astype(np.uint8)


@pytest.fixture
def echo(tmp_path, monkeypatch):
    """Runs a model that returns its inputs. Gives them, or with `status` the error."""
    monkeypatch.chdir(tmp_path)

    def run(ports, *words, status=0):
        inputs = [models.parameter(shape, dtype, name, *layout) for name, (shape, dtype, *layout) in ports.items()]
        outputs = {f"out{index}": op.reshape(each, [-1], False) for index, each in enumerate(inputs)}
        ov.save_model(models.model_of(outputs, inputs), "model.xml")
        done = cli("run", "model.xml", "--virtual", KINDEST, "--save", "saved", *words, status=status)
        run.said = done.stderr
        return done.stderr if status != 0 else [np.load(f"saved/{name}.npy") for name in outputs]

    return run


def test_an_npy_of_any_order_and_type_that_fits(echo):
    arrays = {
        "fortran": (np.asfortranarray(VALUES, "f4"), np.float32),
        "big": (VALUES.astype(">f4"), np.float32),
        "both": (np.asfortranarray(VALUES, ">i2"), np.float16),
        "long": (VALUES - 9, np.int32),
        "double": (VALUES * 10.0, np.uint8),
        "mask": (VALUES % 2, bool),
        "flags": (VALUES > 3, np.int32),
        "infinite": (np.where(VALUES > 3, -np.inf, 0.5), np.float32),
    }
    for name, (array, _) in arrays.items():
        np.save(name, array)
    ports = {name: ([1, 2, 3, 4], dtype) for name, (_, dtype) in arrays.items()}
    echoed = echo(ports, *(word for name in arrays for word in ["-i", f"{name}={name}.npy"]))
    assert [each.tolist() for each in echoed] == [array.flatten().tolist() for array, _ in arrays.values()]


@pytest.mark.parametrize(
    ("array", "dtype", "expected"),
    [
        ([[0, 1.5]], np.int32, "element 1 is 1.5, which the input's type, i32, cannot hold"),
        ([[np.nan, 0]], np.int32, "element 0 is nan"),
        ([[0, 2**31]], np.int32, "element 1 is 2147483648"),
        ([[0, -1]], np.uint8, "element 1 is -1"),
        ([[0, 2]], bool, "element 1 is 2"),
        ([[0, 7e4]], np.float16, "element 1 is 70000"),
        ([[0, -1e39]], np.float32, "element 1 is -1e+39"),
        ([0, 1, 2], np.float32, "its shape is [3], and the input's is [1,2]"),
        ([["a", "b"]], np.float32, "not real numbers"),
        (np.zeros((1, 2), [("xi4", np.float32)]), np.float32, "records with named fields"),
    ],
)
def test_values_that_do_not_fit_are_refused(echo, array, dtype, expected):
    np.save("x.npy", np.array(array))
    assert expected in echo({"x": ([1, 2], dtype)}, "-i", "x.npy", status=2)


def test_an_array_in_another_layout_is_not_reshaped(echo):
    np.save("x.npy", PIXELS)
    assert "the layouts differ" in echo({"x": ([1, 3, 6, 8], np.uint8)}, "-i", "x.npy", status=2)


TWO = {"ids": ([2, -1], np.int32), "scope/mask:0": ([3], np.float32)}
IDS, MASK = np.arange(6).reshape(2, 3), np.arange(3) / 2


@pytest.mark.parametrize(
    ("save", "words"),
    [
        (lambda: np.savez("a.npz", **{"scope/mask:0": MASK, "ids": IDS}), ["-i", "a.npz"]),
        (lambda: np.savez_compressed("a.npz", IDS, MASK), ["-i", "a.npz"]),
        (lambda: np.savez("a.npz", ids=IDS, label=["cat"]), ["-i", "a.npz", "-i", "mask.npy"]),
        (lambda: np.savez("a.npz", tokens=IDS), ["-i", "ids=a.npz", "-i", "mask.npy"]),
    ],
    ids=["by name", "by position", "with a label", "its only array"],
)
def test_an_npz(echo, save, words):
    save()
    np.save("mask.npy", MASK)
    assert [each.tolist() for each in echo(TWO, *words)] == [IDS.flatten().tolist(), MASK.tolist()]


def test_a_misspelt_array_does_not_leave_its_input_to_chance(echo):
    np.savez("a.npz", ids=IDS, mask=MASK)
    said = echo(TWO, "-i", "a.npz", status=2)
    assert 'The input "scope/mask:0" has no value' in said
    assert 'the array "mask" names no input' in said


def test_an_archive_that_claims_too_much_is_refused_unread(echo):
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.writestr("ids.npy", b"")
        archive.getinfo("ids.npy").file_size = 1 << 40
    assert "GiB or more, which is the limit" in echo(TWO, "-i", "a.npz", status=2)


@pytest.mark.parametrize(
    ("port", "words", "expected"),
    [
        (([1, 6, 8, 3], np.uint8), [], PIXELS),
        (([-1, 3, -1, -1], np.uint8), ["--bgr"], PIXELS[..., ::-1].transpose(2, 0, 1)),
        (([2, 8, 6, 3], np.uint8, "NWHC"), [], [PIXELS.transpose(1, 0, 2)] * 2),
        (([3, 6, 8], np.float32), ["--scale", "255"], PIXELS.transpose(2, 0, 1) / 255),
        (([1, 6, 8, 3], np.float32), ["--mean", "1,2,3", "--scale", "2,4,8"], (PIXELS - [1, 2, 3]) / [2, 4, 8]),
    ],
)
def test_a_png(echo, port, words, expected):
    Image.fromarray(PIXELS).save("x.png")
    np.testing.assert_allclose(echo({"x": port}, "-i", "x.png", *words)[0], np.ravel(expected), rtol=1e-6)


def test_pictures_of_every_kind_and_orientation(echo):
    plain, expected = Image.fromarray(SLOPE), {}
    for mode in ["L", "LA", "P", "RGBA"]:
        plain.convert(mode).save(f"{mode}.png")
        expected[f"{mode}.png"] = plain.convert(mode).convert("RGB")
    Image.fromarray(SLOPE[..., 0].astype(np.uint16) * 257).save("deep.png")
    expected["deep.png"] = SLOPE[..., :1].repeat(3, 2)
    plain.convert("CMYK").save("cmyk.jpg", quality=100)
    expected["cmyk.jpg"] = plain
    for orientation in range(1, 9):
        exif, name = Image.Exif(), f"{orientation}.jpg"
        exif.endian, exif[0x112] = "<>"[orientation % 2], orientation
        plain.save(name, exif=exif, quality=100, subsampling=0, progressive=orientation > 4)
        expected[name] = ImageOps.exif_transpose(Image.open(name))
    ports = {f"x{index}": ([-1, -1, 3], np.uint8) for index in range(len(expected))}
    echoed = echo(ports, *(word for name in expected for word in ["-i", name]))
    for actual, (name, picture) in zip(echoed, expected.items(), strict=True):
        assert np.abs(actual.astype(int) - np.ravel(picture)).max() <= 3, name


def test_a_picture_of_another_size_is_stretched_with_a_note(echo):
    Image.fromarray(SLOPE).save("x.png")
    [actual] = echo({"x": ([1, 1, 20, 24], np.uint8)}, "-i", "x.png")
    expected = Image.fromarray(SLOPE).convert("L").resize((24, 20), Image.Resampling.BILINEAR)
    assert np.abs(actual.astype(int) - np.ravel(expected)).max() <= 2
    assert "grey, NCHW, stretched from 64x48 to 24x20" in echo.said


@pytest.mark.parametrize(
    ("port", "words", "expected"),
    [
        (([1, 3, 8, 3], np.uint8), [], "is ambiguous: NCHW or NHWC"),
        (([1, 3, 6, 8], np.float32), [], "the scale of its values is ambiguous"),
        (([1, 128], np.uint8), [], "shows no axis of 1, 3 or 4 channels"),
        (([1, 3, 6, 8], np.uint8), ["--layout", "NHWC"], 'the layout "NHWC" does not fit'),
        (([1, 3, 6, 8], np.float32), ["--scale", "1,2"], "--scale has 2 values"),
        (([1, 3, 6, 8], np.int8), [], "i8, cannot hold"),
    ],
)
def test_what_is_ambiguous_about_a_picture_is_said(echo, port, words, expected):
    Image.fromarray(PIXELS).save("x.png")
    assert expected in echo({"x": port}, "-i", "x.png", *words, status=2)


def test_a_picture_that_claims_too_many_pixels_is_refused_unread(echo):
    Image.fromarray(PIXELS[..., 0]).save(file := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + file.getvalue()[24:29]
    with open("x.png", "wb") as out:
        out.write(file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:])
    assert "passes the limit" in echo({"x": ([1, 3, 6, 8], np.uint8)}, "-i", "x.png", status=2)


def test_a_damaged_file_is_read_or_refused(echo, tmp_path):
    exif, dice = Image.Exif(), random.Random(0)
    exif[0x112] = 6
    Image.fromarray(PIXELS).save("x.jpg", exif=exif)
    Image.fromarray(PIXELS).save("x.png")
    np.savez_compressed("x.npz", x=PIXELS)
    echo({"x": ([6, 8, 3], np.uint8)}, "-i", "x.npz")
    for name in ["x.jpg", "x.png", "x.npz"]:
        sound = (tmp_path / name).read_bytes()
        for turn in range(8):
            damaged = bytearray(sound[: len(sound) // 2] if turn == 0 else sound)
            damaged[dice.randrange(4, len(damaged))] ^= 1 << dice.randrange(8)
            (tmp_path / "damaged").write_bytes(damaged)
            # The missing machine ends a run whose input was read, before it costs a compile.
            said = cli("run", "model.xml", "-i", "damaged", "--virtual", "absent", status=2).stderr
            assert '"damaged" was refused' in said or (turn != 0 and "no profile" in said), (name, turn, said)
