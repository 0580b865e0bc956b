"""The real Caddy and nginx, with the shipped configuration and a local certificate, on loopback."""

import os
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.programs import require
from tests.support.servers import accepts_connections, eventually, free_port

DEPLOY = Path(__file__).parents[2] / "deploy"
DOMAIN = "kb.example.com"


def write_certificate(folder):
    options = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={DOMAIN}"
    files = f"-addext subjectAltName=DNS:{DOMAIN} -keyout privkey.pem -out fullchain.pem"
    subprocess.run(
        [require("openssl"), *options.split(), *files.split()], cwd=folder, check=True, capture_output=True
    )


def shipped(name, replacements):
    text = (DEPLOY / name).read_text()
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    return text


def caddy(folder, certificate, port, upstream):
    # It must ask no certificate authority, touch no trust store and listen nowhere else.
    confined = "admin off\nauto_https off\nskip_install_trust\nocsp_stapling off\ndefault_bind 127.0.0.1"
    (folder / "Caddyfile").write_text(shipped("Caddyfile", {"admin off": confined}))
    variables = {
        "INKWELL_DOMAIN": f"{DOMAIN}:{port}",
        "INKWELL_UPSTREAM": upstream,
        "INKWELL_TLS": f"tls {certificate}/fullchain.pem {certificate}/privkey.pem",
    }
    return [require("caddy"), "run", "--config", folder / "Caddyfile"], variables


def nginx(folder, certificate, port, upstream):
    ours = {
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "127.0.0.1:8192": upstream,
        f"/etc/letsencrypt/live/{DOMAIN}": str(certificate),
        "/var/log/nginx": str(folder),
    }
    scratch = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch}\n"
    )
    (folder / "nginx.conf").write_text(main + shipped("nginx.conf", ours) + "}")
    return [require("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], {}


@dataclass
class Front:
    """Clients call the public name; the connection goes to loopback without a look-up."""

    configure: object
    folder: Path
    certificate: Path
    port: int

    @property
    def url(self):
        return f"https://{DOMAIN}:{self.port}"

    @contextmanager
    def before(self, server):
        arguments, variables = self.configure(
            self.folder, self.certificate, self.port, server.url.split("/")[2]
        )
        home = {"HOME": str(self.folder), "PATH": os.defpath}
        with (self.folder / "log").open("w") as log:
            process = subprocess.Popen(arguments, env=home | variables, stdout=log, stderr=log)
        try:
            eventually(lambda: process.poll() is not None or accepts_connections(self.port))
            assert process.poll() is None, (self.folder / "log").read_text()
            yield
        finally:
            process.kill()
            process.wait()

    def client(self, library=httpx, **options):
        trust = ssl.create_default_context(cafile=self.certificate / "fullchain.pem")

        class ToLoopback(library.AsyncHTTPTransport):
            async def handle_async_request(self, request):
                url, extensions = request.url.copy_with(host="127.0.0.1"), {"sni_hostname": DOMAIN}
                direct = library.Request(request.method, url, headers=request.headers, stream=request.stream)
                direct.extensions = request.extensions | extensions
                return await super().handle_async_request(direct)

        # From a second loopback address, to tell the client from the proxy.
        transport = ToLoopback(verify=trust, local_address="127.0.0.2")
        return library.AsyncClient(base_url=self.url, transport=transport, timeout=60, **options)
