"""A private authority, and a front that asks for TLS, a client certificate and a password."""

import base64
import ssl
import subprocess

from ariadne_triage.demo.serving import Response, Server

USER, PASSWORD = "log-reader", "pässword:0f9e8d7c"


def make_certificates(folder, address="127.0.0.1"):
    """Writes ca.crt, and server and tls (the client's) as .crt and .key."""

    def make(name, *options):
        key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", f"{name}.key")
        command = ("openssl", "req", "-x509", "-subj", f"/CN={name}", "-out", f"{name}.crt", *key, *options)
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    signed = ("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE")
    make("ca", "-addext", "keyUsage=keyCertSign")
    make("server", *signed, "-addext", f"subjectAltName=IP:{address}")
    make("tls", *signed)
    return folder


class Front(Server):
    def __init__(self, application, folder, host="127.0.0.1"):
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "ca.crt")
        self._tls.verify_mode = ssl.CERT_REQUIRED
        self._tls.load_cert_chain(folder / "server.crt", folder / "server.key")
        basic = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        super().__init__(lambda r: application(r) if r.headers["Authorization"] == basic else Response(401), host)
        self.url = self.url.replace("http:", "https:")

    def get_request(self):
        connection, address = super().get_request()
        return self._tls.wrap_socket(connection, server_side=True), address
