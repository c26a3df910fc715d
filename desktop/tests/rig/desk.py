"""A desktop for one test: a screen, a window manager, a tray, notifications, a browser and a home folder."""

import json
import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

from support.processes import Process, Refused, run, wait_until

APP = "/usr/bin/stoa-desktop"
TRAY_ITEM = "/org/ayatana/NotificationItem/tray_icon_tray_app_stoa"
# With no folder of services, so that nothing but what is started here is on it.
BUS = """<busconfig><type>session</type><listen>unix:path={path}</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""
NOTIFICATIONS = "[global]\nmarkup = full\norigin = bottom-right\n[urgency_normal]\ntimeout = 0\n"


class Desk:
    def __init__(self, home: Path, stack: ExitStack) -> None:
        self.home, self._stack = home, stack
        self.config = home / ".config/app.stoa.desktop"
        browser = home / "bin/xdg-open"
        browser.parent.mkdir()
        browser.write_text('#!/bin/sh\necho "$1" >>"$HOME/browsed"\n')
        browser.chmod(0o755)
        (home / "browsed").touch()
        (home / "bus.conf").write_text(BUS.format(path=home / "bus"))
        (home / "dunstrc").write_text(NOTIFICATIONS)
        self.env = {
            "HOME": str(home),
            "PATH": f"{browser.parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(home),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home / 'bus'}",
            "NO_AT_BRIDGE": "1",
            # Without a graphics card, this is much the faster way to draw.
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        screen = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "1360x900x24", "-nolisten", "tcp")
        number = re.compile(r"^(\d+)\n", re.MULTILINE)
        screen.wait_until(lambda: number.search(screen.log.read_text()), "there is a screen")
        self.env["DISPLAY"] = f":{number.findall(screen.log.read_text())[0]}"
        self.start("dbus-daemon", "--config-file=bus.conf", "--print-address").wait_for_line("unix:")
        self.start("openbox", "--startup", "echo managing").wait_for_line("managing")
        self.start("trayer", "--edge", "top", "--align", "right", "--widthtype", "request", "--height", "32")
        self._notifier = self.start("dunst", "-config", "dunstrc", "-print")
        self.run("gdbus", "wait", "--session", "org.freedesktop.Notifications")

    def start(self, *command: str, **env: str) -> Process:
        log = self.home / f"{Path(command[0]).name}.log"
        process = Process(command, log, cwd=self.home, env=self.env | env)
        self._stack.callback(process.close)
        return process

    def run(self, *command: str) -> str:
        return run(*command, env=self.env).strip()

    def remember(self, server: str) -> None:
        self.config.mkdir(parents=True)
        (self.config / "settings.json").write_text(json.dumps({"server": server}))

    def windows(self, title: str = ".") -> list[str]:
        """Those of the app that are on the screen, and whose titles match."""
        with suppress(Refused):
            found = self.run("xdotool", "search", "--onlyvisible", "--class", "stoa-desktop").split()
            return [it for it in found if re.search(title, self.run("xdotool", "getwindowname", it))]
        return []

    def window(self, title: str) -> str:
        wait_until(lambda: self.windows(title), f"a window is called {title}")
        self.run("xdotool", "windowactivate", "--sync", window := self.windows(title)[0])
        return window

    def press(self, *keys: str) -> None:
        self.run("xdotool", "key", *keys)

    def choose(self, menu: str, item: str) -> None:
        """By the underlined letters."""
        before = len(self.windows())
        self.press(f"alt+{menu}")
        wait_until(lambda: len(self.windows()) > before, "the menu is open")
        self.press(item)

    def browsed(self) -> list[str]:
        return (self.home / "browsed").read_text().splitlines()

    def wait_for_notification(self, text: str) -> str:
        """Returns the notification daemon's account of all so far."""
        self._notifier.wait_for_line(text)
        return self._notifier.log.read_text()

    def press_notification(self) -> None:
        self.run("dunstctl", "action")

    def tray_menu(self) -> list[str]:
        names = self._call("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
        for name in re.findall(r"'(:[\d.]+)'", names):
            with suppress(Refused):
                layout = self._call(
                    name, f"{TRAY_ITEM}/Menu", "com.canonical.dbusmenu.GetLayout", "0", "1", "[]"
                )
                return re.findall(r"'label': <'(.+?)'>", layout)
        return []

    def _call(self, name: str, path: str, method: str, *arguments: str) -> str:
        return self.run(
            "gdbus", "call", "--session", "-t", "2", "-d", name, "-o", path, "-m", method, *arguments
        )

    def colours(self, window: str) -> str:
        return self.run("import", "-window", window, "-depth", "8", "-format", "%c", "histogram:info:-")

    def save_picture(self, name: str) -> None:
        folder = Path(os.environ["STOA_TEST_PICTURES"])
        folder.mkdir(parents=True, exist_ok=True)
        self.run("import", "-window", "root", str(folder / f"{name}.png"))
