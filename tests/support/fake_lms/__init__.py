"""Strict fakes of Canvas and Moodle, served over HTTP on loopback. They import nothing from `grader`.

`Platform` is what tests call. `canvas` and `moodle` hold the differences, and each other module is one service.
"""

from tests.support.fake_lms.brightspace import Brightspace
from tests.support.fake_lms.browser_client import BrowserClient
from tests.support.fake_lms.canvas import Canvas
from tests.support.fake_lms.moodle import Moodle

__all__ = ["Brightspace", "BrowserClient", "Canvas", "Moodle"]
