"""Prints a page, fetched through the proxy with a plain request or, as for https, in a tunnel."""

import os
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import urlopen


def in_tunnel(url: str) -> bytes:
    target = urlsplit(url)
    connection = HTTPConnection(urlsplit(os.environ["https_proxy"]).netloc)
    connection.set_tunnel(target.netloc)
    connection.request("GET", target.path)
    response = connection.getresponse()
    location = response.getheader("location")
    return in_tunnel(location) if location else response.read()


way, url = sys.argv[1:]
print((in_tunnel(url) if way == "tunnel" else urlopen(url).read()).decode())
