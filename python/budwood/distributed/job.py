"""A job that builds one world of shards, and can be stopped at any moment.

Each task writes one file under a name of its own, and then renames it. So a file that exists is whole, a task that runs
twice does no harm, and a job that starts again skips what is there.
"""

import math
import os
import shutil
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dask.base
from dask.delayed import delayed

from .. import arguments
from ..errors import FileError
from ..world import World

#: Each level of the tree copies every node once, so a wide tree is cheaper than a deep one.
FAN_IN = 32
#: The path of a shard, or a task that gives it.
Part = Any


def compute(tasks: Sequence[Any], client: object) -> list[Any]:
    return list(dask.base.compute(*tasks, scheduler=client))


def publish(path: str, write: Callable[[str], None]) -> str:
    """Has `write` make a file, unless that is there already."""
    if not os.path.exists(path):
        unfinished = f"{path}.{uuid.uuid4().hex}"
        write(unfinished)
        os.replace(unfinished, path)
    return path


def merge(path: str, parts: Sequence[str]) -> str:
    def write(unfinished: str) -> None:
        shutil.copyfile(parts[0], unfinished)
        with World.open(unfinished) as world:
            with world.edit() as edit:
                for part in parts[1:]:
                    edit.merge(part)
            world.clear_history()

    return publish(path, write)


class Job:
    """Its shards are in the folder `PATH.parts` until it is done."""

    def __init__(self, path: arguments.Path, description: object, client: object) -> None:
        self._path = Path(path).absolute()
        self._folder = Path(f"{self._path}.parts")
        self._client = client
        text = arguments.to_json(description)
        if self._path.exists() and not self._is_finishing():
            raise FileError(f"{self._path}: the file already exists, and will not be overwritten")
        note = self._folder / "job.json"
        try:
            self._folder.mkdir(exist_ok=True)
            publish(str(note), lambda unfinished: _write_text(unfinished, text))
        except OSError as error:
            raise FileError(f"{self._folder}: {error.strerror}") from error
        if note.read_text("utf-8") != text:
            raise FileError(f"{self._folder} holds the shards of another job, or its files have changed: delete it to start anew")

    def _is_finishing(self) -> bool:
        """Whether this job has made its world, and was stopped while it tidied up."""
        return self._path.exists() and any(it.samefile(self._path) for it in self._folder.glob("*.bud"))

    def task(self, name: str, work: Callable[..., str], *inputs: Any) -> Part:
        """The shard of this name, or the task in which `work` makes it of its path and the inputs."""
        path = str(self._folder / f"{name}.bud")
        # A key of its own keeps a cluster from taking an earlier job's result for this one's.
        return path if os.path.exists(path) else delayed(work)(path, *inputs, dask_key_name=f"{name}-{uuid.uuid4().hex}")

    def run(self, tasks: Sequence[Any]) -> list[Any]:
        return compute(tasks, self._client)

    def finish(self, parts: Sequence[Part]) -> None:
        """Merges the shards in a tree, the later over the earlier, and puts the result in its place."""
        level = 0
        while len(parts) > 1:
            # The last merge runs alone. With two parts it takes in only half of the world, since the other is copied.
            size = min(FAN_IN, max(2, math.ceil(len(parts) / 2)))
            groups = [list(parts[first : first + size]) for first in range(0, len(parts), size)]
            parts = [self.task(f"merge-{level}-{nth}", merge, it) if len(it) > 1 else it[0] for nth, it in enumerate(groups)]
            level += 1
        [whole] = self.run(parts)
        if not self._is_finishing():
            try:
                # Unlike a rename, a link never replaces a file that has appeared in the meantime.
                os.link(whole, self._path)
            except OSError as error:
                raise FileError(f"{self._path}: {error.strerror}; the finished world is {whole}") from error
        shutil.rmtree(self._folder, ignore_errors=True)


def _write_text(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
