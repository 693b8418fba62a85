"""The lab's own network and mounts. It has no route out, and leaves the machine's folders as they are."""

import socket
from pathlib import Path

from lab.places import NODE, SERVICE_NETWORK, STATE
from lab.processes import run

BRIDGE = "lab0"

# The kubelet would write these on the machine itself, unless it finds them set.
_KUBELET_SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/keys/root_maxbytes": 25_000_000,
}


def seal() -> None:
    socket.sethostname("lab")
    network = ["link set lo up", f"link add {BRIDGE} type bridge", f"address add {NODE}/24 dev {BRIDGE}"]
    run(
        "ip",
        "-batch",
        "-",
        stdin="\n".join([*network, f"link set {BRIDGE} up", f"route add {SERVICE_NETWORK} dev {BRIDGE}"]),
    )

    run("mount", "--make-rshared", "/")  # unshare has already cut these mounts off from the machine's.
    for folder in ("/etc", "/var/lib", "/var/log", "/opt", "/usr/libexec"):
        upper, work = (STATE / "overlays" / folder.strip("/") / part for part in ("upper", "work"))
        upper.mkdir(parents=True)
        work.mkdir()
        run("mount", "-t", "overlay", "-o", f"lowerdir={folder},upperdir={upper},workdir={work}", "overlay", folder)
    for folder in ("/run", "/var/lib/kubelet"):
        Path(folder).mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "tmpfs", folder)
    for key, value in _KUBELET_SYSCTLS.items():
        if (real := Path("/proc/sys", key)).exists():
            private = STATE / f"sysctl-{real.name}"
            private.write_text(f"{value}\n")
            run("mount", "--bind", private, real)
    Path("/etc/resolv.conf").unlink(missing_ok=True)
    Path("/etc/resolv.conf").write_text(f"nameserver {NODE}\n")
