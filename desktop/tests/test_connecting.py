"""From the address screen to a finished turn."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

from rig.desk import Desk
from rig.model import Model, Reply
from rig.page import Page
from support.processes import PATIENCE, free_port, wait_until
from support.up import EMAIL, PASSWORD, Up, start_stoa


def test_it_asks_for_the_address_signs_in_and_completes_a_turn(desk: Desk, stoa: Up, model: Model) -> None:
    page = Page(desk)
    page.field("Server address")
    desk.save_picture("address")
    page.enter("Server address", "my stoa")
    page.text("Enter an address such as")
    page.enter("Server address", model.url)
    page.text("answers, but not as a Stoa")
    page.enter("Server address", f" {stoa.url.removeprefix('http://')}/ ")
    page.sign_in()

    message = model.on(
        "List the first five squares in squares.txt",
        Reply("I will write them with a loop.", "for n in 1 2 3 4 5; do echo $((n * n)); done > squares.txt"),
        Reply("`squares.txt` now has the first five squares: **1, 4, 9, 16 and 25**."),
    )
    page.enter("Message", message)
    page.text("1, 4, 9, 16 and 25")
    desk.window("^List the first five squares")
    route = f"/sessions/{page.driver.current_url.rsplit('/', 1)[1]}"
    wait_until(lambda: not stoa.client.call("GET", route).json()["busy"], "the run has ended")
    assert stoa.client.file(stoa.client.call("GET", route).json(), "squares.txt") == b"1\n4\n9\n16\n25\n"
    desk.save_picture("turn")


def test_it_waits_for_a_server_that_is_down(desk: Desk, model: Model, folder: Path, stack: ExitStack) -> None:
    listen = f"127.0.0.1:{free_port()}"
    desk.remember(f"http://{listen}/team/stoa/")
    page = Page(desk, GTK_THEME="Adwaita:dark")
    page.text("cannot be reached")
    desk.save_picture("down")

    settings = {
        "STOA_DATA_DIR": str(folder / "data"),
        "STOA_LISTEN": listen,
        "STOA_PUBLIC_URL": f"http://{listen}/team/stoa",
        "STOA_ADMIN_EMAIL": EMAIL,
        "STOA_ADMIN_PASSWORD": PASSWORD,
        "STOA_MODEL_URL": model.url,
        "STOA_MODEL": "large",
        "STOA_SHUTDOWN_GRACE_SECONDS": "2",
    }
    server = start_stoa([os.environ["STOA_TEST_BINARY"], "up"], folder / "stoa.log", stack, settings)
    page.sign_in()
    desk.window("Stoa$")
    desk.press("ctrl+3")
    wait_until(lambda: page.driver.current_url == f"http://{listen}/team/stoa/board", "the board is open")

    server.child.terminate()
    server.child.wait(PATIENCE)
    desk.press("ctrl+r")
    page.text("cannot be reached")


def test_the_server_can_be_changed_or_kept(page: Page, desk: Desk, stoa: Up) -> None:
    desk.window("Stoa$")
    desk.choose("f", "v")
    page.click("Cancel")
    page.field("Message")

    desk.choose("f", "v")
    other = stoa.url.replace("127.0.0.1", "localhost")
    page.enter("Server address", f"{other}/board")
    page.field("Email")
    assert page.driver.current_url == f"{other}/board"
    assert json.loads((desk.config / "settings.json").read_text())["server"] == f"{other}/"
