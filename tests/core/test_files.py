import errno

import pytest

from stowly import InputError
from stowly.core.errors import needs_extra
from stowly.core.files import atomic_path, read_bytes, write_atomically


def test_a_full_disk_leaves_the_earlier_file_and_no_litter(tmp_path):
    target = tmp_path / "plan.json"
    write_atomically(target, b"earlier")
    with pytest.raises(InputError, match=r"plan\.json: No space"), atomic_path(target) as scratch:
        scratch.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(target, b"earlier")]


def test_writing_through_a_link_keeps_the_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"


def test_a_private_file_stays_private(tmp_path):
    target = tmp_path / "plan.json"
    target.touch(0o600)
    write_atomically(target, b"new")
    assert target.stat().st_mode & 0o777 == 0o600


def test_reading_refuses_what_is_missing_or_too_large(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_bytes(tmp_path / "list.csv")
    (tmp_path / "list.csv").write_bytes(b"12345")
    with pytest.raises(InputError, match="limit is 4"):
        read_bytes(tmp_path / "list.csv", 4)


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(InputError, match=r'pip install ".\[usd\]"'), needs_extra("usd", "Reading USD"):
        import a_package_that_is_not_there  # noqa: F401
