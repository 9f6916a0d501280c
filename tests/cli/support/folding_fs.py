"""Mounts the folder STORE at MOUNT so that, as on APFS, look-ups ignore case and Unicode form and listings keep both.

Usage: folding_fs.py STORE MOUNT. It needs Debian's python3-fusepy, and ends when it is unmounted.
"""

import os
import sys
import unicodedata

from fusepy import FUSE, Operations

STAT_FIELDS = ["st_mode", "st_nlink", "st_size", "st_uid", "st_gid", "st_atime", "st_mtime", "st_ctime"]


def folded(name):
    return unicodedata.normalize("NFD", name.casefold())


def stored(path):
    place = sys.argv[1]
    for name in filter(None, path.split("/")):
        twins = [entry for entry in os.listdir(place) if folded(entry) == folded(name)]
        place = os.path.join(place, twins[0] if twins else name)
    return place


class Folding(Operations):
    def getattr(self, path, fh=None):
        found = os.lstat(stored(path))
        return {field: getattr(found, field) for field in STAT_FIELDS}

    def readdir(self, path, fh):
        return [".", "..", *os.listdir(stored(path))]

    def mkdir(self, path, mode):
        os.mkdir(stored(path), mode)

    def unlink(self, path):
        os.unlink(stored(path))

    def rename(self, old, new):
        source, replaced = stored(old), stored(new)
        os.rename(source, replaced)
        os.rename(replaced, os.path.join(os.path.dirname(replaced), os.path.basename(new)))

    def create(self, path, mode, fi=None):
        return os.open(stored(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(stored(path), flags)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def truncate(self, path, length, fh=None):
        os.truncate(stored(path), length)

    def release(self, path, fh):
        os.close(fh)


FUSE(Folding(), sys.argv[2], foreground=True, entry_timeout=0, attr_timeout=0, hard_remove=True)
