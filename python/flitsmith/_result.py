"""What a command gives back."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

_FILES = ("messages", "packets", "links", "sources", "latency")


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


class Result(dict[str, Any]):
    """The keys that the command prints with `--json`. As a string, it is the command's text."""

    text: str = ""
    folder: Path | None = None
    """The folder that was written, if one was."""
    _stamps: dict[str, tuple[int, int] | None]

    def _written_to(self, folder: Path | None) -> None:
        self.folder = folder
        self._stamps = {table: _stamp(folder / f"{table}.csv") for table in _FILES if folder}

    def __str__(self) -> str:
        return self.text

    def to_pandas(self, table: str | None = None) -> pandas.DataFrame:
        """Give one table of the result, with columns such as `latency.p99` for nested keys.

        `table` is "jobs", "sizes", "slowdown", or any other list in the result. After a run with
        `output`, it may also be "messages", "packets", "links", "sources" or "latency". Without
        it, a run is one row, and a sweep has a row for each point.
        """
        import pandas

        if table in _FILES:
            path = self.folder and self.folder / f"{table}.csv"
            if not path or not path.exists():
                fix = "run it with `output=`, and with `workload=` or `packets=True` for those"
                raise Error(f"this result has no {table}.csv", fix)
            if _stamp(path) != self._stamps[table]:
                raise Error(f"{path} has changed since this run", "give each run its own `output`")
            return pandas.read_csv(path, converters={"job": str})
        return pandas.json_normalize(self._rows(table))

    def _rows(self, table: str | None) -> list[Any]:
        if "curves" in self and table in (None, "jobs"):
            points = [{"curve": c["name"], **p} for c in self["curves"] for p in c["points"]]
            if table is None:
                return points
            return [
                {"curve": point["curve"], "offered": point["offered"], **job}
                for point in points
                for job in point.get("jobs", [])
            ]
        if table is None:
            return [dict(self)]
        if table in ("sizes", "slowdown") and "curves" not in self:
            jobs = self.get("jobs", [])
            return [{"job": job["name"], **row} for job in jobs for row in job.get(table, [])]
        if not isinstance(self.get(table), list):
            lists = ", ".join(key for key, value in self.items() if isinstance(value, list))
            raise Error(f"this result has no table {table!r}", f"give one of: {lists}")
        return [row if isinstance(row, dict) else {table: row} for row in self[table]]


class Error(Exception):
    """Bad input, a design that failed a check, or an outside tool that is missing or failed.

    `fix` says what to do, and `status` is the command's exit status: 2, 1 or 3. `result` has the
    figures of a run that failed.
    """

    def __init__(
        self, problem: str, fix: str, status: int = 2, result: Result | None = None
    ) -> None:
        super().__init__(problem, fix, status, result)
        self.problem = problem
        self.fix = fix
        self.status = status
        self.result = Result() if result is None else result

    def __str__(self) -> str:
        return f"{self.problem}\n{self.fix}"
