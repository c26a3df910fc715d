"""What the server's page can and cannot do in the window."""

from rig.desk import Desk
from rig.model import Model, Reply
from rig.page import Page
from selenium.webdriver.common.by import By
from support.processes import ROOT, wait_until
from support.up import Up

ICON_BLUE = "#2F52C4"
OTHER_COMMANDS = [
    "connect",
    "remembered_server",
    "plugin:app|version",
    "plugin:autostart|enable",
    "plugin:event|emit",
    "plugin:image|from_path",
    "plugin:menu|new",
    "plugin:opener|open_path",
    "plugin:path|resolve_directory",
    "plugin:tray|new",
    "plugin:webview|create_webview_window",
    "plugin:window|close",
    "plugin:window-state|filename",
]


def test_it_has_two_native_commands_and_no_others(page: Page, stoa: Up) -> None:
    assert page.invoke("set_count", count=3) == "allowed"
    assert page.invoke("notify", title="Hello", text="", path="") == "allowed"
    for command in OTHER_COMMANDS:
        assert "not allowed" in page.invoke(command, address=stoa.url), command


def test_outside_links_open_in_the_browser(page: Page, desk: Desk, model: Model) -> None:
    outside = f"{model.url}/outside"
    preview = f"<script>location.href = '{model.url}/unasked'</script><p>Previewed</p>"
    page.enter("Message", model.on("Link", Reply(f"See [the guide]({outside}).\n\n```html\n{preview}\n```")))
    page.click("Preview")
    page.driver.switch_to.frame(page.find("//iframe"))
    page.find("//iframe")
    page.driver.switch_to.default_content()
    page.click("Close")

    chat = page.driver.current_url
    page.evaluate("location.assign('tauri://localhost/index.html')")
    page.evaluate("location.assign('some-program:start')")
    page.click("the guide")
    wait_until(desk.browsed, "the browser opens")
    assert (desk.browsed(), page.driver.current_url) == ([outside], chat)


def test_downloads_are_saved(page: Page, desk: Desk, stoa: Up, model: Model) -> None:
    page.enter("Message", model.on("Draw", Reply("```html\n<p>Drawn</p>\n```")))
    page.click("Preview")
    for name in ("artifact.html", "artifact (1).html"):
        page.find('//dialog//button[normalize-space()="Download"]').click()
        desk.wait_for_notification(name)
        assert (desk.home / "Downloads" / name).read_text().strip() == "<p>Drawn</p>"

    session = stoa.client.call("POST", "/sessions", json={}).json()
    stoa.client.file(session, "notes.bin", "PUT", b"\0\1")
    page.evaluate("location.assign(arguments[0])", f"files/notes.bin?workspace={session['workspace_id']}")
    page.arrive_at("^Files")
    page.click("Download")
    desk.wait_for_notification("notes.bin")
    assert (desk.home / "Downloads/notes.bin").read_bytes() == b"\0\1"


def test_an_attachment_opens_signed_in(page: Page, desk: Desk, model: Model) -> None:
    page.driver.find_element(By.XPATH, '//input[@type="file"]').send_keys(
        str(ROOT / "desktop/icons/256x256.png")
    )
    page.enter("Message", model.on("Look", Reply("A portico.")))
    page.text("A portico.")
    page.find('//a[@target="_blank"][img]').click()
    viewer = desk.window("^Stoa$")
    wait_until(lambda: ICON_BLUE in desk.colours(viewer), "a second window shows the picture")
    assert desk.browsed() == []
