"""Chromium in Claude Desktop's place, in a signed repository; and an add-on that can install it."""

import hashlib
import json
import shlex
import subprocess
import threading
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from helpers.desktop.install import SOURCE_VARIABLE
from tests.fakes.container import Container

CONTROL = """Package: claude-desktop
Version: 1.0
Architecture: all
Maintainer: Agent Terminal
Description: Chromium, in the app's place
"""
# It is one field, which tells the repository's server what it holds.
PAGE = """<!doctype html><meta charset="utf-8"><body style="margin:0">
<textarea autofocus style="width:100vw;height:100vh;font-size:24px"></textarea><script>
const field = document.querySelector("textarea"), wasSignedIn = !!document.cookie;
// So many changes are saved at once. A few would wait for 30 s.
for (let n = 0; n < 600; n++) document.cookie = `session=${n}; max-age=9999`;
const tell = () => fetch("/", {method: "POST", body: JSON.stringify(
    {text: field.value, width: outerWidth, hasFocus: field.matches(":focus"), wasSignedIn})}
).finally(() => setTimeout(tell, 100));
requestAnimationFrame(() => requestAnimationFrame(tell)); // it drops keys until it has drawn
</script>"""


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


class Repository(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.window, self.is_down = {}, False  # what the app last told of itself
        self.gpg = ("gpg", f"--homedir={folder}", "--batch", "--passphrase=")
        (folder / "index.html").write_text(PAGE)
        try:
            self.stranger = self._make_key("stranger")[1]
            self.fingerprint, self.key = self._make_key("maker")
            self._publish()
        finally:
            run("gpgconf", f"--homedir={folder}", "--kill", "gpg-agent")
        self.offer_key(self.key)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def offer_key(self, key):
        (self.folder / "key.asc").write_bytes(key)

    def _make_key(self, name):
        run(*self.gpg, "--quick-generate-key", name, "ed25519", "sign")
        listing = run(*self.gpg, "--with-colons", "--list-keys", name).decode()
        return listing.split("\nfpr")[1].split(":")[9], run(*self.gpg, "--export", "--armor", name)

    def _publish(self):
        tree, top = self.folder / "package", self.folder / "apt/stable"
        suite = top / "dists/stable"
        index = suite / "main/binary-all/Packages"
        for folder in (tree / "DEBIAN", tree / "usr/bin", index.parent):
            folder.mkdir(parents=True)
        (tree / "DEBIAN/control").write_text(CONTROL)
        program = tree / "usr/bin/claude-desktop"
        flags = f"--user-data-dir=.config/Claude --no-first-run --test-type --app={self.url}"
        program.write_text(f'#!/bin/sh\nexec chromium {flags} --disable-gpu "$@"\n')
        program.chmod(0o755)
        run("dpkg-deb", "--build", tree, top / "app.deb")
        size, digest = _measure(top / "app.deb")
        index.write_text(f"{CONTROL}Filename: app.deb\nSize: {size}\nSHA256: {digest}\n")
        size, digest = _measure(index)
        release = f"Suite: stable\nDate: {formatdate(usegmt=True)}\nComponents: main\n"
        release += f"Architectures: all\nSHA256:\n {digest} {size} main/binary-all/Packages\n"
        signed = run(*self.gpg, "--local-user=maker", "--clearsign", input=release.encode())
        (suite / "InRelease").write_bytes(signed)


def _measure(file):
    return file.stat().st_size, hashlib.sha256(file.read_bytes()).hexdigest()


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.is_down and self.path != "/":
            self.send_error(403)
        else:
            super().do_GET()

    def do_POST(self):
        self.server.window = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class DesktopContainer(Container):
    """It has real users, and loses what it installed at each start, as an add-on does.

    Its folders are /mnt/config and /mnt/data, since only root can enter pytest's.
    """

    def __init__(self, folder, repository, config):
        super().__init__(folder)
        self.config, self.meminfo = config, folder / "meminfo"
        self.set_free_memory(4_000)
        self.env |= {
            SOURCE_VARIABLE: f"{repository.url} {repository.fingerprint}",
            "AGENT_TERMINAL_CONFIG_DIR": "/mnt/config",
            "AGENT_TERMINAL_DATA_DIR": "/mnt/data",
        }
        script = f"""set -e
            mount -t tmpfs -o mode=755 none /run
            mount -t tmpfs -o mode=755 none /mnt
            layers=$(mktemp -d -p {shlex.quote(str(folder))})
            for top in etc usr var; do
                mkdir "$layers/$top" "$layers/$top-work"
                mount -t overlay overlay /$top \\
                    -o "lowerdir=/$top,upperdir=$layers/$top,workdir=$layers/$top-work"
            done
            rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/*
            mkdir /mnt/config /mnt/data
            mount --bind {shlex.quote(str(config))} /mnt/config
            mount --bind {shlex.quote(str(self.data))} /mnt/data
            mount --bind {shlex.quote(str(self.meminfo))} /proc/meminfo
            exec setpriv --bounding-set=-sys_admin "$@" """
        self.launcher = ["unshare", "--mount", "--uts", "sh", "-c", script, "-"]

    def set_free_memory(self, mib):
        self.meminfo.write_text(f"MemTotal: {8 << 20} kB\nMemAvailable: {mib << 10} kB\n")

    def inside(self, *command, stdin=""):
        enter = ["nsenter", "--target", str(self.process.pid), "--mount", "--uts"]
        return subprocess.run([*enter, *command], input=stdin, capture_output=True, text=True)
