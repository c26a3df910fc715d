"""The tray, notifications and the window."""

from pathlib import Path

from rig.desk import APP, Desk
from rig.model import Model, Reply
from rig.page import Page
from support.processes import wait_until
from support.up import Up


def test_a_closed_window_counts_and_notifies(page: Page, desk: Desk, stoa: Up, model: Model) -> None:
    desk.window("Stoa$")
    desk.press("ctrl+w")
    wait_until(lambda: not desk.windows(), "the window is closed")

    message = model.on("Tidy up", Reply(command="rm -r build && echo '<b>gone</b>'"), Reply("It is tidy."))
    session = stoa.client.call("POST", "/sessions", json={"title": message}).json()
    stoa.client.call("POST", f"/sessions/{session['id']}/messages", json={"text": message})
    assert "&lt;b&gt;gone&lt;/b&gt;" in desk.wait_for_notification("rm -r build")
    wait_until(lambda: desk.tray_menu() == ["Open Stoa", "1 thing needs you", "Quit"], "the tray counts it")
    desk.save_picture("notification")

    desk.press_notification()
    desk.window("Tidy up")
    assert page.driver.current_url == f"{stoa.url}/t/{session['id']}"
    page.click("Allow once")
    page.text("It is tidy.")
    wait_until(lambda: desk.tray_menu() == ["Open Stoa", "Inbox", "Quit"], "the count is gone")


def test_it_starts_again_as_it_was_left(desk: Desk, stoa: Up) -> None:
    page = Page(desk)
    page.enter("Server address", stoa.url)
    page.sign_in()
    window = desk.window("^Inbox")
    process = Path("/proc", desk.run("xdotool", "getwindowpid", window))
    desk.run(
        "xdotool", "windowsize", "--sync", window, "900", "640", "windowmove", "--sync", window, "70", "50"
    )
    place = desk.run("xdotool", "getwindowgeometry", window).splitlines()[1:]

    entry = desk.home / ".config/autostart/Stoa.desktop"
    desk.choose("f", "l")
    wait_until(lambda: entry.exists() and f"Exec={APP} --hidden" in entry.read_text(), "it starts at login")
    desk.press("ctrl+q")
    wait_until(lambda: not (process / "exe").exists(), "it has quit")

    app = desk.start(APP, "--hidden")
    app.wait_until(desk.tray_menu, "it is in the tray")
    assert desk.windows() == []
    # This returns, because a second instance only brings up the first.
    desk.run(APP)
    window = desk.window("^Inbox")
    assert desk.run("xdotool", "getwindowgeometry", window).splitlines()[1:] == place

    desk.choose("f", "l")
    wait_until(lambda: not entry.exists(), "it no longer starts at login")


def test_the_menus_keys_move_and_zoom(page: Page, desk: Desk, stoa: Up) -> None:
    desk.window("^Inbox")
    for keys, title in [("ctrl+3", "^Board"), ("alt+Left", "^Inbox"), ("alt+Right", "^Board")]:
        desk.press(keys)
        desk.window(title)

    width = page.evaluate("return innerWidth")
    desk.press("ctrl+equal")
    wait_until(lambda: page.evaluate("return innerWidth") != width, "the page is larger")
    desk.press("ctrl+0")
    wait_until(lambda: page.evaluate("return innerWidth") == width, "it has its actual size")

    desk.choose("f", "b")
    wait_until(lambda: desk.browsed() == [f"{stoa.url}/board"], "the browser has the page")
