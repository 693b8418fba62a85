"""A Kubernetes of one node, from plain processes."""

import json
import secrets

import yaml

from lab.images import PAUSE
from lab.places import API_SERVICE, IMAGES, KUBECONFIG, NODE, POD_NETWORK, SERVICE_NETWORK, STATE
from lab.processes import kubectl, run, start, wait_for
from lab.sealing import BRIDGE

CERTIFICATE, KEY = STATE / "lab.crt", STATE / "lab.key"

_CONTAINERD = f"""
version = 2
root = "{STATE}/containerd"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE}"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{STATE}/cni" }}
"""
_POD_NETWORK = {
    "type": "bridge",
    "bridge": BRIDGE,
    "isGateway": True,
    "hairpinMode": True,
    "ipam": {"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": SERVICE_NETWORK}]},
}
_KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "clusterDomain": "cluster.local",
    "clusterDNS": [NODE],
    "resolvConf": "",
    # The rest lets a kubelet run on a machine that it does not own.
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "oomScoreAdj": 0,
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "100Mi"},
    "featureGates": {"KubeletInUserNamespace": True},
}


def start_containerd() -> None:
    (STATE / "cni").mkdir()
    network = {"cniVersion": "0.4.0", "name": "lab", "plugins": [_POD_NETWORK]}
    (STATE / "cni" / "lab.conflist").write_text(json.dumps(network))
    (STATE / "containerd.toml").write_text(_CONTAINERD)
    blobs = STATE / "containerd" / "io.containerd.content.v1.content"  # On disk, each would be written and synced.
    blobs.mkdir(parents=True)
    run("mount", "-t", "tmpfs", "tmpfs", blobs)
    start("containerd", "containerd", "--config=containerd.toml")
    wait_for("containerd", lambda: run("ctr", "version"))


def import_images() -> None:
    for archive in IMAGES.glob("*.tar"):
        run("ctr", "--namespace=k8s.io", "images", "import", archive)


def start_cluster() -> None:
    _write_credentials()
    _start_control_plane()
    _start_node()
    wait_for("the node", lambda: kubectl("wait", "--for=condition=Ready", "node/lab", "--timeout=1s"))


def _write_credentials() -> None:
    """One key both serves the API and signs service accounts' tokens."""
    names = f"subjectAltName=IP:{NODE},IP:{API_SERVICE},DNS:kubernetes.default.svc"
    request = ("req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "30", "-subj", "/CN=lab", "-addext", names)
    run("openssl", *request, "-keyout", KEY, "-out", CERTIFICATE)
    token = secrets.token_hex(16)
    (STATE / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    server = {"server": f"https://{NODE}:6443", "certificate-authority": str(CERTIFICATE)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "admin", "namespace": "ariadne"}}],
        "current-context": "lab",
    }
    KUBECONFIG.write_text(yaml.safe_dump(config))


def _flags(**values: object) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def _start_control_plane() -> None:
    start("etcd", "etcd", "--data-dir=etcd", "--unsafe-no-fsync")
    api = _flags(
        etcd_servers="http://127.0.0.1:2379",
        watch_cache="false",  # conda-forge's etcd is too old for the cache, and the controllers' watches would fail.
        advertise_address=NODE,
        service_cluster_ip_range=SERVICE_NETWORK,
        tls_cert_file=CERTIFICATE,
        tls_private_key_file=KEY,
        token_auth_file="tokens.csv",
        authorization_mode="RBAC",
        service_account_issuer="https://kubernetes.default.svc",
        service_account_key_file=KEY,
        service_account_signing_key_file=KEY,
        kubelet_preferred_address_types="InternalIP",
    )
    start("kube-apiserver", "kube-apiserver", *api)
    wait_for("the API server", lambda: kubectl("get", "--raw=/readyz"))
    alone = _flags(kubeconfig=KUBECONFIG, leader_elect="false", secure_port=0)
    signing = _flags(service_account_private_key_file=KEY, root_ca_file=CERTIFICATE)
    start("kube-controller-manager", "kube-controller-manager", *alone, *signing)
    start("kube-scheduler", "kube-scheduler", *alone)


def _start_node() -> None:
    files = {
        "kubelet.yaml": yaml.safe_dump(_KUBELET),
        "Corefile": f". {{\n  kubernetes cluster.local {{\n    kubeconfig {KUBECONFIG} lab\n  }}\n}}\n",
    }
    for name, text in files.items():
        (STATE / name).write_text(text)
    start("kubelet", "kubelet", *_flags(config="kubelet.yaml", kubeconfig=KUBECONFIG, node_ip=NODE))
    hands_off = _flags(
        oom_score_adj=0,
        conntrack_max_per_core=0,
        conntrack_tcp_timeout_established=0,
        conntrack_tcp_timeout_close_wait=0,
    )
    start("kube-proxy", "kube-proxy", *_flags(kubeconfig=KUBECONFIG, cluster_cidr=POD_NETWORK), *hands_off)
    start("coredns", "coredns", "-conf=Corefile")
