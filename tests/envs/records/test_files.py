import os

import pytest

from jiumoku.envs.support.files import read_text, write_atomically


def test_the_size_limit(saved):
    path = saved("a.txt", "ab\r\n")
    assert read_text(path, 4) == "ab\n"
    with pytest.raises(ValueError, match=r"a\.txt: the file is over the limit of 3 bytes"):
        read_text(path, 3)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(saved, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    path = saved("a.txt", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*a\.txt"):
        write_atomically(path, b"new")
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_links_and_permissions_are_kept(saved):
    path = saved("a.txt", "old")
    path.chmod(0o640)
    link = path.with_name("link.txt")
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)
