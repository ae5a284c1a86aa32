"""Sifting on the workers of a Dask cluster. Only a run with a scheduler imports this."""

import contextlib
import importlib.metadata
import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

from packaging.version import Version

from gatherdiff.campaign.orders import Clerk, Order, Post, Report
from gatherdiff.errors import GatherdiffError, RunError, UsageError
from gatherdiff.targets.target import Target, release_spec

_CONNECT_SECONDS = 10
# For a first worker, or for another once all are gone.
_WAIT_SECONDS = 120
# A run that was killed cannot end its frameworks on the cluster, so idle ones end by themselves.
_IDLE_SECONDS = 300


class _Wanted(NamedTuple):
    """A target, as a worker of the cluster is told of it."""

    run: str
    spec: str
    version: str
    memory: int


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("--scheduler needs Dask: install gatherdiff[dask]") from None
        self.address, self._run = address, uuid.uuid4().hex
        # It would print a traceback for each lost connection.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        dask: Any = distributed
        try:
            dask.comm.get_address_host_port(address)
            self.client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise UsageError(f"--scheduler {address}: {error}; write tcp://HOST:PORT") from None
        except OSError:
            raise RunError(f"no Dask scheduler answers at {address}") from None
        try:
            self._check()
        except BaseException:
            self.client.close()
            raise

    def _check(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise RunError(f"the scheduler at {self.address} has no worker") from None
        own = importlib.metadata.version("gatherdiff")
        found = self.client.run(importlib.metadata.version, "gatherdiff", on_error="return")
        for worker, version in found.items():
            if version != own:
                has = version if isinstance(version, str) else "none"
                raise RunError(f"the Dask worker {worker} needs gatherdiff {own}, and has {has}")
        self.threads: int = sum(self.client.nthreads().values())

    def posts(self, target: Target, memory: int) -> list[Post]:
        spec = target.label
        if target.managed and target.spec.version is None:
            spec = release_spec(target.spec.name, Version(target.version).public, target.mode)
        wanted = _Wanted(self._run, spec, Version(target.version).public, memory)
        return [_Thread(self, wanted) for _ in range(self.threads)]

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self.client.run(_dismiss, self._run, on_error="ignore")
        self.client.close()


class _Thread(Post):
    """Stands for any one thread of the cluster. Dask gives a lost worker's order to another."""

    # The next order may go to another worker, which would generate the block from its start.
    seconds = 60

    def __init__(self, cluster: Cluster, wanted: _Wanted) -> None:
        self._cluster, self._wanted, self._closed = cluster, wanted, False

    def open(self, wanted: Callable[[], bool]) -> bool:
        return True

    def send(self, order: Order) -> Report:
        client, address = self._cluster.client, self._cluster.address
        try:
            future = client.submit(_carry_out, self._wanted, order, pure=False)
            done, deserted = threading.Event(), 0
            future.add_done_callback(lambda future: done.set())
            while not done.wait(1):
                if self._closed:
                    raise RunError(f"{self._wanted.spec} was stopped")
                deserted = 0 if client.nthreads() else deserted + 1
                if deserted > _WAIT_SECONDS:
                    raise RunError(f"the scheduler at {address} has no worker left")
            report: Report | str = future.result()
        except GatherdiffError:
            raise
        except (Exception, CancelledError) as error:
            raise RunError(f"the cluster at {address} failed: {error!r}") from None
        if isinstance(report, str):
            raise RunError(f"on a worker of {address}: {report}")
        return report

    def close(self) -> None:
        self._closed = True


# The rest runs on the cluster's workers.

_LOCK = threading.Lock()
_IDLE: dict[Clerk, tuple[_Wanted, threading.Timer]] = {}
_BUSY: dict[Target, str] = {}


def _carry_out(wanted: _Wanted, order: Order) -> Report | str:
    with _LOCK:
        clerk = next((each for each, (its, _) in _IDLE.items() if its == wanted), None)
        if clerk:
            _IDLE.pop(clerk)[1].cancel()
    target = clerk.target if clerk else Target(wanted.spec, wanted.memory)
    _BUSY[target] = wanted.run
    try:
        if clerk is None:
            clerk = Clerk(target.start())
            if Version(target.version).public != wanted.version:
                raise RunError(f"{wanted.spec} is {target.version} there, not {wanted.version}")
        report = clerk.carry_out(order)
    except GatherdiffError as error:
        target.close()
        return str(error)
    finally:
        del _BUSY[target]
    timer = threading.Timer(_IDLE_SECONDS, _retire, [clerk])
    timer.daemon = True
    _IDLE[clerk] = wanted, timer
    timer.start()
    return report


def _retire(clerk: Clerk) -> None:
    with _LOCK:
        idle = _IDLE.pop(clerk, None)
    if idle:
        idle[1].cancel()
        clerk.target.close()


def _dismiss(run: str) -> None:
    for target in [each for each, its in _BUSY.copy().items() if its == run]:
        target.abort()
    for clerk in [each for each, (its, _) in _IDLE.copy().items() if its.run == run]:
        _retire(clerk)
