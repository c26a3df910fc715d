"""The spec passes a linter, and the examples in openapi/ work on clients generated from it."""

import os
import re
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.model import STEPS, start_model, words
from support.processes import ROOT, Refused, run
from support.spec import OPERATIONS, SPEC_FILE
from support.up import EMAIL, Up

QUIET = {"REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}


@pytest.fixture(scope="module")
def stoa(folder: Path, stack: ExitStack) -> Up:
    return Up(folder / "stoa", stack, start_model(stack))


@pytest.fixture(scope="module")
def openapi(folder: Path) -> Path:
    """A copy, so that nothing is generated in the checkout and nothing generated there is used."""
    generated = shutil.ignore_patterns(".venv", "stoa_client", "node_modules", "schema.d.ts")
    copy = shutil.copytree(ROOT / "openapi", folder / "openapi", ignore=generated)
    shutil.copy(SPEC_FILE, copy)
    return copy


@pytest.fixture(scope="module")
def python(openapi: Path) -> list[str]:
    home = openapi / "python"
    options = [
        "--path=../openapi.json",
        "--config=generator.yaml",
        "--meta=none",
        "--output-path=stoa_client",
    ]
    run("openapi-python-client", "generate", *options, "--fail-on-warning", cwd=home)
    assert {it.stem for it in home.glob("stoa_client/api/*/[!_]*.py")} == OPERATIONS.keys()
    # The example is held to the client's types. The generator's own templates are not strict.
    run("mypy", "--strict", "--follow-imports=silent", "run_task.py", cwd=home)
    return [sys.executable, str(home / "run_task.py")]


@pytest.fixture(scope="module")
def typescript(openapi: Path) -> list[str]:
    home = openapi / "typescript"
    run("npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline", cwd=home)
    printed = run("sh", "-c", "npm run generate 2>&1", cwd=home, env=os.environ | QUIET)
    assert "⚠" not in printed
    assert set(re.findall(r'operations\["(\w+)"\]', (home / "schema.d.ts").read_text())) == OPERATIONS.keys()
    run("npm", "run", "check", cwd=home)
    return [str(home / "node_modules/.bin/tsx"), str(home / "run-task.ts")]


def test_the_spec_passes_the_linter(openapi: Path) -> None:
    run("redocly", "lint", "--format=stylish", "openapi.json", cwd=openapi, env=os.environ | QUIET)


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_an_example_runs_a_task(
    language: str, stoa: Up, tmp_path: Path, request: pytest.FixtureRequest
) -> None:
    example: list[str] = request.getfixturevalue(language)

    def run_task(file: str, password: str = stoa.password) -> str:
        settings = {"STOA_URL": stoa.url, "STOA_EMAIL": EMAIL, "STOA_PASSWORD": password}
        return run(
            *example, f"{language} 0", file, cwd=tmp_path, env={"PATH": os.environ["PATH"], **settings}
        )

    replies = "\n[terminal]\n".join("".join(words(language, step)) for step in range(STEPS))
    assert run_task(language) == f"{replies}\nSaved {language}\n"
    assert (tmp_path / language).read_text() == "call0\ncall1\n"

    with pytest.raises(Refused, match=r"^wrong_credentials: "):
        run_task(language, "another password")
    with pytest.raises(Refused, match="not_found: "):
        run_task("missing")
    assert not (tmp_path / "missing").exists()
