"""The lab's images, as archives. There is no registry: containerd imports them when the lab starts."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from lab.cache import once
from lab.places import ARGO, CACHE, HERMES_IMAGE, IMAGES, REPO, STEPS_IMAGE
from lab.processes import run

PAUSE, ARGOEXEC, ARGO_EVENTS = (f"lab.example/{name}:1" for name in ("pause", "argoexec", "argo-events"))
_BASE = "lab.example/python:1"
_BASE_PACKAGES = "python3,python3-venv,ca-certificates"
_AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")
_SHIPPED = {
    "steps": (STEPS_IMAGE, ("ariadne_triage", "steps", "requirements/runtime.lock", "pyproject.toml")),
    "hermes": (HERMES_IMAGE, ("images/hermes_start.py", "ariadne_triage/diagnosis/skills", "requirements/hermes.lock")),
}
_BUILDAH = ("buildah", "--root", str(CACHE / "buildah"), "--runroot", str(CACHE / "buildah-run"))


def build_images(argo_digest: str) -> None:
    IMAGES.mkdir(exist_ok=True)
    once("argo-images", _small_images, argo_digest, Path(__file__))
    base = once("base-image", _base, _BASE_PACKAGES)
    for name, (image, sources) in _SHIPPED.items():
        recipe = REPO / "images" / f"{name}.Containerfile"
        once(f"{name}-image", partial(_shipped, image, recipe), base, image, recipe, *(REPO / s for s in sources))


def _small_images() -> None:
    for image, program, entrypoint in (
        (PAUSE, Path("/usr/bin/catatonit"), '["/bin/catatonit", "-P"]'),
        (ARGOEXEC, ARGO / "bin" / "argoexec", '["/bin/argoexec"]'),
        (ARGO_EVENTS, ARGO / "bin" / "argo-events", '["/bin/argo-events"]'),
    ):
        with tempfile.TemporaryDirectory() as context:
            shutil.copy(program, context)
            _from_scratch(image, Path(context), f"COPY {program.name} /bin/\nUSER 8737\nENTRYPOINT {entrypoint}")
        _export(image)


def _base() -> None:
    with tempfile.TemporaryDirectory() as context:
        run("mmdebstrap", "--variant=apt", f"--include={_BASE_PACKAGES}", "bookworm", f"{context}/base.tar")
        _from_scratch(_BASE, Path(context), "ADD base.tar /")


def _shipped(image: str, recipe: Path) -> None:
    """The very file that users build. It trusts this machine's authorities, in case packages come through a mirror."""
    trust = ("--volume", f"{_AUTHORITIES}:{_AUTHORITIES}:ro")
    _bud(image, REPO, "--layers", "--build-arg", f"BASE={_BASE}", *trust, "--file", str(recipe))
    _export(image)


def _from_scratch(image: str, context: Path, lines: str) -> None:
    (context / "Containerfile").write_text(f"FROM scratch\nENV PATH=/usr/bin:/bin\n{lines}\n")
    _bud(image, context)


def _bud(image: str, context: Path, *options: str) -> None:
    run(*_BUILDAH, "bud", "--isolation", "chroot", "--pull-never", "--tag", image, *options, ".", cwd=context)


def _export(image: str) -> None:
    archive = IMAGES / f"{image.partition('/')[2].partition(':')[0]}.tar"
    archive.unlink(missing_ok=True)
    run(*_BUILDAH, "push", image, f"docker-archive:{archive}:{image}")
