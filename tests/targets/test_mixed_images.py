"""Holds --root and --image against the truth from inside the container: imports, pip, dpkg, micromamba and npm."""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import Inspector
from tests.support.mixed_images import MAIN, NPM, NPM_PACKAGES, PACKAGES, PIP, recipes

pytestmark = pytest.mark.xdist_group("mixed")

IMAGES = 42
# Asked as root, before any damage.
INVENTORY = f"""
echo ===; dpkg-query --show --showformat '${{Package}} '
echo ===; for each in $(find / -xdev -name '*.dist-info' -not -path '*/_vendor/*' | xargs -n1 dirname | sort -u); do
  printf -- '--path %s ' $each; done | xargs {PIP.replace("--quiet", "")} list --format json
echo ===; for each in /opt/conda /root/python; do ! test -d $each || /parts/micromamba list --json --prefix $each; done
echo ===; for each in /opt/node /home/agent/.npm-global /srv/tools; do
  ! test -d $each/lib || {NPM.replace("--loglevel=silent", "")} ls -g --parseable --prefix $each; done
"""


@pytest.fixture(scope="module")
def podman(engine, parts):
    setup = 'useradd --create-home agent; chmod 755 /home/agent; mkdir /app; echo "$MAIN" > /app/main.py'
    engine.build("as-root", "plain", setup, options=["--env", f"MAIN={MAIN}"])
    for name in ("conda", "node"):
        engine.build("plain", name, f"cp -a /parts/{name} /opt", options=["--volume", f"{parts}:/parts:ro"])
    return engine


def truth(podman, image, recipe, inventory):
    """Whether each rule holds, by its key in the policy and its entry."""

    def printed_by(*words):
        try:
            return podman("run", "--rm", "--network", "none", *words)
        except subprocess.CalledProcessError:
            return None

    def in_a_shell(line):
        return printed_by("--entrypoint", "sh", image, "-c", line)

    _, by_dpkg, by_pip, by_micromamba, by_npm = inventory.split("===")
    imported = json.loads(printed_by(image) or "{}")
    installed = {each["name"].replace("_", "-") for each in json.loads(by_pip)}
    npm_lists = (recipe.npm and in_a_shell("npm ls -g --parseable --offline")) or ""
    rules = {("python", None, ">=3.11"): bool(imported)}
    for name in PACKAGES:
        rules["packages", "require", name] = imported.get(name, False)
        rules["packages", "forbid", name] = name not in installed
    for name in ("python3-yaml", "telnet"):
        rules["system_packages", "require", name] = name in by_dpkg.split()
        rules["system_packages", "forbid", name] = name not in by_dpkg.split()
    for name in NPM_PACKAGES:
        rules["npm_packages", "require", name] = f"/node_modules/{name}" in npm_lists or (
            name == "ms" and recipe.npm == "beside-node"
        )
        rules["npm_packages", "forbid", name] = f"/node_modules/{name}" not in by_npm
    rules["binaries", "require", "hello"] = in_a_shell("hello -V") is not None
    rules["user", "root", False] = in_a_shell("id -u").strip() != "0"
    listed = json.loads(by_micromamba.strip() or "[]")
    conda = {
        each["name"]: each["version"] for each in (listed["packages"] if isinstance(listed, dict) else listed)
    }
    rules["findings", "system.conda:openssl", conda.get("openssl", False)] = True
    return rules


def policy_of(rules):
    """One rule to a line, so that a result's line number says which rule it is of."""
    lines, numbers, last = [], {}, (None, None)
    for section, key, entry in sorted(rules, key=str):
        if key is None:
            lines.append(f"{section}: {json.dumps(entry)}")
        else:
            lines += [f"{section}:"] if section != last[0] else []
            if key in ("require", "forbid"):
                lines += [f"  {key}:"] if (section, key) != last else []
                lines.append(f"    - {entry}")
            else:
                lines.append(f'  "{key}": {json.dumps(entry)}')
        numbers[len(lines)], last = (section, key, entry), (section, key)
    return "\n".join(lines), numbers


def test_no_false_pass_no_false_fail_and_few_unverified(podman, parts, tmp_path):
    inspector = Inspector(tmp_path)
    inspector.env = {**podman.env, "HOME": inspector.env["HOME"]}

    def verdicts(number, recipe):
        """Each as the truth, our answer, and what it was about."""
        image, archive, found = f"mixed-{number}", tmp_path / f"{number}.tar", []
        script = f"{recipe.installation}\n{INVENTORY}\n{recipe.spoiling}"
        inventory = podman.build(
            recipe.base, image, script, *recipe.settings, options=["--volume", f"{parts}:/parts:ro"]
        )
        rules = truth(podman, image, recipe, inventory)
        policy, by_line = policy_of(rules)
        podman("save", "--output", archive, image)
        for target in (["--root", archive], ["--engine", podman.command, "--image", image]):
            results = inspector.json("check", "-", *target, stdin=policy, code=None)["rules"]
            assert len(results) == len(rules)
            for result in results:
                rule = by_line[int(result["where"].rpartition(":")[2])]
                about = f"{recipe} {target[-2]} {rule}: {result['found']}. {result['hint']}"
                found.append(("pass" if rules[rule] else "fail", result["status"], about))
        archive.unlink()
        podman("rmi", image)
        return found

    with ThreadPoolExecutor(2) as pool:
        found = [each for of_one in pool.map(verdicts, range(IMAGES), recipes(IMAGES)) for each in of_one]
    counts = Counter(each[:2] for each in found)
    wrong = [each for each in found if each[0] != each[1]]
    print(dict(counts), *wrong, sep="\n")
    assert [each for each in wrong if each[1] != "unverified"] == []
    assert len(wrong) <= 0.05 * len(found)
    assert min(counts["pass", "pass"], counts["fail", "fail"]) > 0.3 * len(found)
