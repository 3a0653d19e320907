"""The bar that a long call shows in a terminal or a notebook. `TQDM_DISABLE=1` turns it off."""

import sys

from tqdm import tqdm

SHARE_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
BUSY_FORMAT = "{desc}: {elapsed}"


class Bar:
    def __init__(self, label: str) -> None:
        # A notebook's stream is no terminal, and shows a line that is rewritten all the same.
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._bar = tqdm(desc=label, total=1.0, leave=False, bar_format=BUSY_FORMAT) if is_watched else None

    def show(self, share: float | None) -> None:
        if self._bar is not None:
            self._bar.bar_format = BUSY_FORMAT if share is None else SHARE_FORMAT
            self._bar.n = min(share or 0.0, 1.0)
            self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
