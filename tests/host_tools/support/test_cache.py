from types import ModuleType

import numpy as np
import pytest

from wakelamp.support.cache import cached_array, cached_file, digest


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WAKELAMP_CACHE", str(tmp_path / "cache"))


def test_a_changed_recipe_is_computed_again_and_a_changed_comment_is_not(tmp_path):
    def result(source, value):
        recipe = ModuleType("recipe")
        recipe.__file__ = str(tmp_path / "recipe.py")
        (tmp_path / "recipe.py").write_text(source)
        return cached_array("test", (recipe, "input"), lambda: np.array(value))

    assert result("GAIN = 1", 1) == 1
    assert result("GAIN=1  # of the noise", 2) == 1
    assert result("GAIN = 2", 3) == 3


def test_keys_that_differ_anywhere_have_entries_of_their_own():
    long = np.zeros(5000)
    changed = np.where(np.arange(5000) == 2500, 1.0, long)
    keys = [long, changed, long.reshape(2, -1), {"a": [long]}, {"a": [changed]}, 1, "1"]
    keys += [(b"ab", b"c"), (b"a", b"bc"), ((1,), 2), ((1, 2),)]
    assert len({digest(key) for key in keys}) == len(keys)


def test_work_that_is_interrupted_leaves_no_entry():
    def interrupted(file):
        file.write(b"half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_file("test", "key", interrupted)
    assert cached_file("test", "key", lambda file: file.write(b"whole")).read_bytes() == b"whole"
