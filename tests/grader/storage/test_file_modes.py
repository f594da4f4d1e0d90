"""Files that hold answer keys or the site's secret are readable only by their owner."""

import stat

import pytest

pytestmark = pytest.mark.posix


def test_a_backup_is_private(course_fixture, grader, tmp_path):
    backup_path = tmp_path / "site.backup"
    grader("backup", backup_path)
    assert stat.S_IMODE(backup_path.stat().st_mode) == 0o600


def test_generated_staff_files_are_private(grader, tmp_path):
    grader("generate", "kmeans", "--format", "html", "--out", tmp_path / "papers")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "papers/staff").glob("*.*")} == {0}
