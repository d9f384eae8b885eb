"""The memory that all visitors' files share."""

import gc
import threading
from weakref import WeakKeyDictionary

from attn_core import InputError

MEGABYTES = 2048

_claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()  # each ends with its holder
_lock = threading.Lock()
reading = threading.Semaphore(2)  # a file takes most memory while it is being read


def claim(holder: object, size: int, instead_of: object = None) -> None:
    """`size` bytes for as long as `holder` lives."""

    def fits() -> bool:
        others = (each for key, each in _claims.items() if key not in (holder, instead_of))
        return size + sum(others) <= MEGABYTES * 2**20

    with _lock:
        if not fits():
            gc.collect()  # a visitor who has left may still be in memory
        if not fits():
            raise InputError(
                f"There is no room for this file: the files open on this server may take "
                f"{MEGABYTES:,} MB of memory in all. Close one, use a smaller one, or try later.",
                f"没有空间容纳这个文件：服务器上所有打开的文件合计最多占用 {MEGABYTES:,} MB 内存。"
                "请关闭一个文件、换个小一些的文件，或稍后再试。",
            )
        _claims[holder] = size
