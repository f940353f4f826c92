"""A real nginx in front of a port, set up in the ways that people do."""

import subprocess
from contextlib import contextmanager

from tests.waiting import free_port, is_listening, until

DROPS_PORT = "proxy_set_header Host $host;"  # as Nginx Proxy Manager does
REPLACES_HOST = ""  # by default, with the address that it passes on to
WEBSOCKETS = "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder, target, settings, port=None):
    """Yields its port."""
    port = port or free_port()
    folder.mkdir(exist_ok=True)
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; user root root; pid pid; events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)}
            server {{
                listen 127.0.0.1:{port};
                location / {{
                    proxy_pass http://127.0.0.1:{target}; proxy_http_version 1.1; {settings}
                }}
            }}
        }}""")
    process = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        until(lambda: is_listening(port))
        yield port
    finally:
        process.terminate()
        process.wait()
