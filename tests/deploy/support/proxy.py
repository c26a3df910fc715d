"""Real nginx, set up as ingress-nginx would be by the rendered Ingress. It retries nothing."""

import signal
from contextlib import ExitStack
from pathlib import Path

from support.chart import Json
from support.processes import HTTP, Process, free_port, own_folder, status_of

DIRECTIVES = {
    "proxy-body-size": "client_max_body_size",
    "proxy-buffering": "proxy_buffering",
    "proxy-read-timeout": "proxy_read_timeout",
    "proxy-request-buffering": "proxy_request_buffering",
    "proxy-send-timeout": "proxy_send_timeout",
}
CONFIGURATION = """
daemon off;
user nobody nogroup;
pid nginx.pid;
error_log stderr notice;
events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
  upstream api {{ {servers} }}
  server {{
    listen 127.0.0.1:{port};
    location = /servers {{ return 200 "{servers}"; }}
    location {path} {{
      proxy_pass http://api;
      proxy_http_version 1.1;
      proxy_next_upstream off;
      proxy_set_header Host {host};
      proxy_set_header X-Forwarded-For $remote_addr;
      {directives}
    }}
  }}
}}
"""


class Proxy:
    def __init__(self, folder: Path, stack: ExitStack, ingress: Json, ports: list[int]) -> None:
        self._home, self._ingress, self._port = own_folder(folder / "nginx"), ingress, free_port()
        [self._rule] = ingress["spec"]["rules"]
        self._path = self._rule["http"]["paths"][0]["path"]
        self.address = f"127.0.0.1:{self._port}"
        self.url = f"http://{self.address}{self._path.rstrip('/')}"
        self._write(ports)
        command = ["nginx", "-e", "stderr", "-p", str(self._home), "-c", "nginx.conf"]
        self._process = Process(command, self._home / "log")
        stack.callback(self._process.close)
        self._process.wait_until(lambda: status_of(f"http://{self.address}/servers") == 200, "nginx answers")

    def route_to(self, ports: list[int]) -> None:
        """Open streams stay where they are, as they do when a pod leaves a Service."""
        servers, log = self._write(ports), self._process.log
        retired = log.read_text().count("gracefully shutting down")
        self._process.child.send_signal(signal.SIGHUP)
        self._process.wait_until(
            lambda: log.read_text().count("gracefully shutting down") > retired, "it reloads"
        )
        assert HTTP.get(f"http://{self.address}/servers").text == servers

    def _write(self, ports: list[int]) -> str:
        servers = " ".join(f"server 127.0.0.1:{port} max_fails=0;" for port in ports)
        annotations = self._ingress["metadata"]["annotations"]
        directives = " ".join(
            f"{DIRECTIVES[name.split('/')[1]]} {value};" for name, value in annotations.items()
        )
        text = CONFIGURATION.format(
            servers=servers, port=self._port, path=self._path, host=self._rule["host"], directives=directives
        )
        (self._home / "nginx.conf").write_text(text)
        return servers
