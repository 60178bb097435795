"""The table behind nginx, with the configuration that the manual gives."""

import re
import shutil
import socket
import ssl
import subprocess
import time

import httpx
import pytest
from calling import change
from playwright.sync_api import expect
from support import ROOT, SKIRMISH, program

# Besides keeping nginx's files in the test's folder, this cuts a silent connection after seconds and not a minute.
MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    gzip on;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    proxy_read_timeout 4s;
    include kwdsl.conf;
}
"""


@pytest.fixture
def public_names():
    return ["localhost"]


@pytest.fixture
def proxy(site, tmp_path_factory, monkeypatch):
    """Its address, and a client that trusts its certificate."""
    nginx, folder = program("nginx", "/usr/sbin/nginx"), tmp_path_factory.mktemp("nginx")
    monkeypatch.setattr("kwdsl.web.streams.PING_SECONDS", 0.5)
    shutil.copytree(SKIRMISH, site.folder / "skirmish")
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=localhost"
    subprocess.run([program("openssl"), *certify.split()], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/table.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    for documented, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/games.example.org": str(folder),
        "games.example.org": "localhost",
        "http://127.0.0.1:8038": site.url.rstrip("/"),
    }.items():
        assert documented in config
        config = config.replace(documented, ours)
    (folder / "kwdsl.conf").write_text(config)
    (folder / "nginx.conf").write_text(MAIN)
    url, trust = f"https://localhost:{port}", ssl.create_default_context(cafile=folder / "fullchain.pem")
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():  # It is written once the port is open.
                assert process.poll() is None
                time.sleep(0.02)
            with httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=60) as http:
                yield url, http
        finally:
            process.terminate()


def test_the_table_opens_and_is_pushed_to_through_nginx(site, proxy, browser):
    (url, http), seats = proxy, site.create("skirmish", players={"blue": "link"})
    with browser.new_context(ignore_https_errors=True) as context:
        page, watches = context.new_page(), []
        page.on("request", lambda request: request.url.endswith("/watch") and watches.append(request))
        page.goto(f"{url}/#seat={seats.sides['blue']}")
        expect(page.locator("#story output")).to_have_text("0 played", timeout=60_000)
        with http.stream("POST", "v1/watch", json={"seat": seats.here}, headers={"Origin": url}) as stream:
            lines = filter(None, stream.iter_lines())
            assert next(lines).startswith("data:")
            assert [next(lines) for _ in range(10)] == [": ping"] * 10
            change(site.service, "act", seats.here, action="done")
            assert any('"count":1' in line for line in lines)
        expect(page.locator("#story output")).to_have_text("1 played", timeout=60_000)
        assert (len(watches), page.inner_text("#banner")) == (1, "")


def test_nginx_passes_a_large_upload_and_no_other_sites_page(site, proxy):
    url, http = proxy
    record = (site.folder / site.create("skirmish").name).read_text() + " " * 2_000_000
    assert http.post("v1/upload", json={"record": record}, headers={"Origin": url}).status_code == 200
    for origin in ("https://other.example", "https://localhost.other.example", "http://localhost:1"):
        assert http.post("v1/catalogue", json={}, headers={"Origin": origin}).status_code == 403
