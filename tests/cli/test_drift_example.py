"""The shell lines of examples/drift run against a real engine and a real git repository."""

import subprocess

import pytest
import yaml

from tests.support import rigs
from tests.support.cli import PROGRAM, need

JOB = yaml.safe_load((rigs.ROOT / "examples/drift/github-actions.yml").read_text())["jobs"]["drift"]
SCRIPTS = {step["name"]: step["run"] for step in JOB["steps"] if "run" in step}


@pytest.mark.xdist_group("image-rules")
def test_the_job_commits_only_news(engine, tmp_path):
    need("git")
    docker = tmp_path / "docker"
    # There is no registry, so pulling only checks that the image is there.
    docker.write_text(f'#!/bin/sh\n[ "$1" = pull ] && set -- image exists "$3"\nexec {engine.command} "$@"\n')
    docker.chmod(0o755)
    env = engine.env | {"PATH": f"{tmp_path}:{PROGRAM.parent}:{engine.env['PATH']}", "IMAGE": "drifting"}

    def shell(script, folder="clone", code=0):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path / folder, env=env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def run_job(code=0):
        shell(SCRIPTS["Capture"], code=code)
        shell(SCRIPTS["Commit what is new"])
        return shell("git log --all --format=%s", "origin").splitlines()

    shell("git init --bare origin; git clone origin clone", ".")
    shell(
        "git -c user.name=test -c user.email=test@example.com commit --allow-empty -m Start; git push -u origin HEAD"
    )
    shell("for name in dev test prod; do docker tag as-root drifting:$name; done")
    first = ["Record changes in dev prod test", "Start"]
    assert run_job() == first
    assert run_job() == first

    shell("docker untag drifting:dev drifting:dev")
    engine.build("as-root", "drifted", "rm /usr/bin/tac")
    engine("tag", "drifted", "drifting:prod")
    assert run_job(code=1) == ["Record changes in prod", *first]
    assert "system.binary:tac" in shell("harness-inspector history environments/prod")
