import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(scope="module")
def folder() -> Iterator[Path]:
    """Unlike pytest's own, one that an unprivileged process can enter."""
    path = Path(tempfile.mkdtemp(prefix="stoa-deploy-"))
    path.chmod(0o711)
    yield path
    shutil.rmtree(path)


@pytest.fixture(scope="module")
def stack(folder: Path) -> Iterator[ExitStack]:
    """Stops a module's processes, before their folder goes."""
    with ExitStack() as it:
        yield it
