"""What can go wrong. A call that raises has changed nothing."""

import sys
import warnings
from types import FrameType


class Error(Exception):
    """The base of all of Budwood's exceptions."""


class InvalidInput(Error, ValueError):
    """An argument, or what a file holds, makes no sense."""


class FileError(Error, OSError):
    """A file is missing, damaged or in use, or cannot be written."""


class LimitError(Error):
    """There is more of something than Budwood allows, or than would fit in memory."""


class DeviceError(Error):
    """There is no Vulkan driver, or its device has failed."""


class BudwoodWarning(UserWarning):
    """Something was done otherwise than asked, such as an export that leaves colours out."""


def warn(message: str) -> None:
    """Warns in the name of the first caller outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, BudwoodWarning, stacklevel=level)
