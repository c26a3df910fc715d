"""The installed app, driven through WebKit's WebDriver."""

from contextlib import suppress

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Keys, Proxy, Remote
from selenium.webdriver.common.by import By
from selenium.webdriver.common.options import ArgOptions
from selenium.webdriver.common.proxy import ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.file_detector import UselessFileDetector
from selenium.webdriver.remote.remote_connection import RemoteConnection
from selenium.webdriver.remote.webelement import WebElement
from support.processes import PATIENCE, free_port, status_of, wait_until
from support.up import EMAIL, PASSWORD

from rig.desk import APP, Desk

INVOKE = """const [command, values, done] = arguments;
__TAURI_INTERNALS__.invoke(command, values).then(() => done("allowed"), done);"""


class Page:
    def __init__(self, desk: Desk, **env: str) -> None:
        url = f"http://127.0.0.1:{(port := free_port())}"
        server = desk.start("WebKitWebDriver", f"--port={port}", TAURI_WEBVIEW_AUTOMATION="true", **env)
        server.wait_until(lambda: status_of(f"{url}/status"), "the driver listens")
        self.desk = desk
        options = ArgOptions()
        options.set_capability("webkitgtk:browserOptions", {"binary": APP, "args": []})
        options.set_capability("pageLoadStrategy", "none")
        options.set_capability("timeouts", {"script": int(PATIENCE * 1000)})
        config = ClientConfig(url, proxy=Proxy({"proxyType": ProxyType.DIRECT}), timeout=int(PATIENCE))
        connection = RemoteConnection(client_config=config)
        self.driver = Remote(connection, options=options, file_detector=UselessFileDetector())

    def evaluate(self, script: str, *arguments: object) -> object:
        return self.driver.execute_script(script, *arguments)

    def invoke(self, command: str, **values: object) -> str:
        """Calls a native command, and returns "allowed" or why not."""
        return str(self.driver.execute_async_script(INVOKE, command, values))

    def find(self, xpath: str) -> WebElement:
        found: list[WebElement] = []

        def look() -> bool:
            # The page may be between two documents.
            with suppress(WebDriverException):
                found.extend(it for it in self.driver.find_elements(By.XPATH, xpath) if it.is_displayed())
            return bool(found)

        wait_until(look, f"the page has {xpath}")
        return found[0]

    def text(self, words: str) -> WebElement:
        return self.find(f'//body//*[text()[contains(., "{words}")]]')

    def field(self, label: str) -> WebElement:
        return self.find(f'//*[@aria-label="{label}" or @id=//label[.="{label}"]/@for]')

    def click(self, name: str) -> None:
        self.find(f'//*[self::a or self::button][normalize-space()="{name}" or @aria-label="{name}"]').click()

    def enter(self, label: str, text: str) -> None:
        self.field(label).clear()
        self.field(label).send_keys(text + Keys.ENTER)

    def arrive_at(self, title: str) -> None:
        """The driver may never answer what it is asked during a navigation, so the window is watched."""
        self.desk.window(title)

    def sign_in(self) -> None:
        self.arrive_at("^Sign in")
        self.field("Email").send_keys(EMAIL)
        self.enter("Password", PASSWORD)
        self.field("Message")
