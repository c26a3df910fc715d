"""Both ways to install Stoa give one that works away from the checkout. Building takes minutes."""

import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urljoin

from support.model import start_model
from support.processes import HTTP, ROOT, run
from support.up import Up, assert_whole


def build(*command: str | Path, cwd: Path) -> str:
    """With no time limit, and with the web app whatever the caller has set."""
    settings = {name: value for name, value in os.environ.items() if name != "STOA_SKIP_WEB"}
    return subprocess.run(
        command, cwd=cwd, env=settings, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def assert_it_works(binary: Path, home: Path, stack: ExitStack) -> None:
    stoa = Up(home, stack, start_model(stack), binary=binary)
    page = HTTP.get(f"{stoa.url}/", headers={"accept": "text/html"}).raise_for_status().text
    assert '<div id="root">' in page
    scripts = re.findall(r'<script[^>]* src="([^"]+)"', page)
    assert any("assets/" in it for it in scripts)
    for it in scripts:
        script = HTTP.get(urljoin(f"{stoa.url}/", it)).raise_for_status()
        assert "javascript" in script.headers["content-type"]
    assert_whole(stoa.client, stoa.client.converse("installed", 0))


def test_the_archive_works(folder: Path, stack: ExitStack) -> None:
    archive = Path(build(ROOT / "scripts/package", cwd=folder).splitlines()[-1])
    named = re.fullmatch(rf"(stoa-(.+)-{os.uname().machine}-linux)\.tar\.gz", archive.name)
    assert named
    checked = run("sha256sum", "--check", f"{archive.name}.sha256", cwd=archive.parent)
    assert checked.startswith(f"{archive.name}: ")

    unpacked = folder / "unpacked"
    unpacked.mkdir()
    run("tar", "--extract", "--file", archive, cwd=unpacked)
    [inside] = unpacked.iterdir()
    assert inside.name == named[1]
    assert (inside / "README.md").is_file() and (inside / "docs/deployment.md").is_file()
    assert run(inside / "stoa", "--version").split() == ["stoa", named[2]]
    assert_it_works(inside / "stoa", folder / "from-archive", stack)


def test_cargo_install_works(folder: Path, stack: ExitStack) -> None:
    """It installs what is committed. Outside the checkout, `.cargo/config.toml` does not help it."""
    root, target = folder / "installed", Path(os.environ["STOA_TEST_HOME"]) / "install"
    options = ["--locked", "--debug", f"--git={ROOT.as_uri()}", f"--root={root}", f"--target-dir={target}"]
    build("cargo", "install", *options, "stoa", cwd=folder)
    assert_it_works(root / "bin/stoa", folder / "from-cargo", stack)
