"""One file for several machines."""

import ctypes
import os
from collections.abc import Callable, Iterable
from typing import Any, Literal

from opennpu._native import Error, PathLike, call

_Cipher = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_char_p))


def bundle(
    blobs: Iterable[PathLike] | PathLike,
    output: PathLike,
    *,
    encrypt: Callable[[bytes], bytes] | None = None,
    assume_same_model: bool = False,
) -> None:
    """Write a bundle of these blobs of one model. A bundle among them gives its members and its portable model.

    `encrypt` is applied to each payload and to the model. The import then needs CACHE_ENCRYPTION_CALLBACKS.
    A blob that has no fingerprint joins others only with `assume_same_model`. Different fingerprints never join.
    """
    paths = [blobs] if isinstance(blobs, str | bytes | os.PathLike) else list(blobs)
    last_ciphertext, failures = [b""], list[BaseException]()

    def cipher(plain: int, size: int, result: Any) -> int:
        try:
            assert encrypt is not None
            # string_at takes a C int, which a model's weights may pass.
            result[0] = last_ciphertext[0] = bytes(memoryview(encrypt((ctypes.c_char * size).from_address(plain).raw)))
        except BaseException as failure:  # It must not cross the C interface.
            failures.append(failure)
            return 0
        return len(last_ciphertext[0])

    try:
        call(
            "bundle", output, "assume" if assume_same_model else "", *paths, cipher=_Cipher(cipher) if encrypt else None
        )
    except Error:
        if failures:
            raise failures[0] from None
        raise


def extract(bundle: PathLike, member: int | Literal["portable"], output: PathLike, *, shape: str = "") -> None:
    """Write one member of a bundle as a blob, or its portable model as an .xml and a .bin.

    `shape` says which portable model is meant, if the bundle has several shapes.
    """
    call("extract", bundle, str(member), shape, output)
