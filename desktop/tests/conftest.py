import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from rig.desk import Desk
from rig.model import Model
from rig.page import Page
from support.up import Up


@contextmanager
def scratch() -> Iterator[tuple[Path, ExitStack]]:
    """A folder that an unprivileged Postgres can enter, and a stack that stops processes before it goes."""
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="stoa-desktop-"))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        folder.chmod(0o711)
        yield folder, stack


@pytest.fixture(scope="session")
def model() -> Iterator[Model]:
    with ExitStack() as stack:
        yield Model(stack)


@pytest.fixture(scope="session")
def stoa(model: Model) -> Iterator[Up]:
    with scratch() as (folder, stack):
        yield Up(folder / "stoa", stack, model.url)


@pytest.fixture
def stack() -> Iterator[ExitStack]:
    with ExitStack() as it:
        yield it


@pytest.fixture
def folder(stack: ExitStack) -> Path:
    return stack.enter_context(scratch())[0]


@pytest.fixture
def desk(folder: Path, stack: ExitStack) -> Desk:
    return Desk(folder, stack)


@pytest.fixture
def page(desk: Desk, stoa: Up) -> Page:
    """The app, signed in."""
    desk.remember(stoa.url)
    page = Page(desk)
    page.sign_in()
    return page


def pytest_exception_interact(node: pytest.Item) -> None:
    if desk := getattr(node, "funcargs", {}).get("desk"):
        desk.save_picture(f"failed-{node.name}")
