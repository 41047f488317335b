import zipfile

import pytest


@pytest.fixture
def unpacked(request, tmp_path, monkeypatch):
    """Work among the files of the test module's ARCHIVE."""
    with zipfile.ZipFile(request.module.ARCHIVE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
