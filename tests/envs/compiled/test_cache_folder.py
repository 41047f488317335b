from jiumoku.envs.compiled import cache


def test_nothing_is_written_inside_an_installed_package(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    monkeypatch.setattr(cache, "__file__", str(packages / "jiumoku/envs/compiled/cache.py"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert cache.folders()[1] == packages / "__pycache__" / "jiumoku"
    assert not (packages / "jiumoku").exists()
