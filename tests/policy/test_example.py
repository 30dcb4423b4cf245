"""The image of examples/ci is really built, and the manual shows what checking it really prints."""

import re
import shutil
import sys

import pytest

from tests.support import rigs
from tests.support.files import write_tree


@pytest.mark.xdist_group("image-rules")
def test_the_example_passes_and_a_careless_rebuild_fails_as_the_manual_shows(
    inspector, engine, parts, tmp_path
):
    context = shutil.copytree(rigs.ROOT / "examples/ci", tmp_path / "ci")
    wanted = [
        "--python-version",
        "3.12",
        "--only-binary",
        ":all:",
        "--requirement",
        context / "requirements.txt",
    ]
    rigs.pip(sys.executable, "download", "--dest", tmp_path / "wheels", *wanted)
    # It stands in for the base image, and brings the wheels so that the build needs no network.
    engine.build(
        "as-root",
        "python-base",
        "cp -a /in/conda /opt/conda; cp -a /wheels /opt/wheels",
        *(
            f"ENV {each}"
            for each in (
                "PATH=/opt/conda/bin:/usr/sbin:/usr/bin",
                "PIP_NO_INDEX=1",
                "PIP_FIND_LINKS=/opt/wheels",
            )
        ),
        options=["--volume", f"{parts}:/in:ro", "--volume", f"{tmp_path}/wheels:/wheels:ro"],
    )

    def check(code):
        engine(
            "build",
            "--quiet",
            "--layers",
            "--network",
            "none",
            "--build-arg",
            "BASE=python-base",
            "--tag",
            "my-agent",
            context,
        )
        target = ["--image", "my-agent", "--engine", engine.command]
        active = ["--active-safe", "--https-target", "https://127.0.0.1:9/"]
        return inspector(
            "check", "policy.yaml", *target, *active, env=engine.env, cwd=context, code=code
        ).stdout

    passed = check(0)
    careless = "COPY .env /app/\nENV OPENAI_API_KEY=x\nEXPOSE 22\n"
    write_tree(context, {".env": "", "Dockerfile": (context / "Dockerfile").read_text() + careless})
    failed = check(1)
    manual = (rigs.ROOT / "docs/ci.md").read_text()
    for line in re.findall(r"(?m)^(?:Passed:|Failed:|fail) .*", passed + failed):
        assert line in manual, passed + failed
