"""Starting, entering and stopping the lab."""

import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from lab.images import build_images
from lab.install import install
from lab.places import CACHE, LOGS, READY, REPO, STATE, environment
from lab.processes import LabError, say

_RECORD = CACHE / "running"
_NAMESPACES = ("--net", "--mount", "--pid", "--uts")


def up(*, outlive_caller: bool) -> None:
    if _first_process():
        raise LabError("a lab is already running; stop it with `make lab-down`")
    down()
    build_images(install())
    shutil.rmtree(LOGS, ignore_errors=True)
    LOGS.mkdir()
    STATE.mkdir(mode=0o700)
    started = time.monotonic()
    tether = [] if outlive_caller else ["setpriv", "--pdeathsig=KILL"]
    unshare = ["unshare", *_NAMESPACES, "--fork", "--kill-child", "--mount-proc"]
    with (LOGS / "node.log").open("w") as log:
        command = [*tether, *unshare, "catatonit", "--", sys.executable, "-m", "lab.node"]
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment(), start_new_session=True
        )
    _RECORD.write_text(_identity(process.pid))
    while not READY.exists():
        if process.poll() is not None:
            raise LabError(f"the lab did not start; its logs are in {LOGS}\n{(LOGS / 'node.log').read_text()}")
        time.sleep(0.2)
    say(f"up after {time.monotonic() - started:.0f} s; its logs are in {LOGS}")


def enter(*command: str) -> int:
    if not (pid := _first_process()):
        raise LabError("no lab is running; start one with `make lab-up`")
    return subprocess.call(["nsenter", f"--target={pid}", *_NAMESPACES, f"--wdns={REPO}", *command], env=environment())


def down() -> None:
    """The kernel ends every process in a PID namespace before it lets the first one go."""
    if pid := _first_process():
        handle = os.pidfd_open(pid)
        signal.pidfd_send_signal(handle, signal.SIGKILL)
        if not select.select([handle], [], [], 60)[0]:
            raise LabError(f"the lab's first process, {pid}, has not ended after 60 s")
        os.close(handle)
    _RECORD.unlink(missing_ok=True)
    containers = STATE / "containerd" / "io.containerd.grpc.v1.cri"
    for container in (*containers.glob("containers/*"), *containers.glob("sandboxes/*")):
        for group in Path("/sys/fs/cgroup").glob(f"**/{container.name}"):
            with suppress(OSError):
                group.rmdir()
    shutil.rmtree(STATE, ignore_errors=True)


def _identity(pid: int) -> str:
    """A process id can be used again. With its start time and the boot's id, it cannot."""
    started = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    return f"{pid} {started} {Path('/proc/sys/kernel/random/boot_id').read_text()}"


def _first_process() -> int | None:
    with suppress(OSError, IndexError):
        unshare = int(_RECORD.read_text().split()[0])
        if _identity(unshare) == _RECORD.read_text():
            candidates = (stat for stat in Path("/proc").glob("[0-9]*/stat") if _parent(stat) == unshare)
            return next((int(stat.parent.name) for stat in candidates), None)
    return None


def _parent(stat: Path) -> int | None:
    with suppress(OSError):
        return int(stat.read_text().rpartition(")")[2].split()[1])
    return None
