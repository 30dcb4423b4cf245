"""Recipes for real images that mix a layout, a user, permissions and damage. MIXED_SEED asks for other mixes."""

import os
import random
from typing import NamedTuple

PACKAGES = {"six": "six", "idna": "idna", "iniconfig": "iniconfig", "tomli-w": "tomli_w"}
NPM_PACKAGES = ("is-number", "ms")
PIP = "python3 /parts/pip/pip --quiet --disable-pip-version-check"
INSTALL = "install --no-index --no-compile --find-links /parts --break-system-packages"
USUAL = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# What the image's own command runs. It is the truth about the main Python.
MAIN = f"""
import importlib, json
found = {{}}
for name, module in {PACKAGES!r}.items():
    try:
        found[name] = bool(importlib.import_module(module).__file__)
    except Exception:
        found[name] = False
print(json.dumps(found))
"""


def venv(path, options=""):
    return (
        f"python3 -m venv --without-pip {options} {path}; {PIP} --python {path}/bin/python {INSTALL} $WANTED"
    )


def script(path, *lines):
    quoted = " ".join(f"'{line}'" for line in lines)
    return f"printf '%s\\n' {quoted} > {path}; chmod 755 {path}"


RUN_PYTHON3 = 'CMD ["python3", "/app/main.py"]'
IN_CONDA = f"{PIP} --python /opt/conda/bin/python {INSTALL} $WANTED"
# Each is what installs the wanted packages, and then the image's settings.
LAYOUTS = {
    "system": (f"{PIP} {INSTALL} $WANTED", RUN_PYTHON3),
    "venv-on-path": (venv("/app/.venv"), f"ENV PATH=/app/.venv/bin:{USUAL}", RUN_PYTHON3),
    "venv-entrypoint": (venv("/app/.venv"), 'ENTRYPOINT ["/app/.venv/bin/python"]', 'CMD ["/app/main.py"]'),
    "venv-copies": (
        venv("/srv/env", "--copies --system-site-packages"),
        "CMD /srv/env/bin/python /app/main.py",
    ),
    "venv-activated": (
        venv("/opt/venv")
        + "; "
        + script("/start.sh", "#!/bin/sh", '. "$VIRTUAL_ENV/bin/activate"', 'exec "$@"'),
        "ENV VIRTUAL_ENV=/opt/venv",
        'ENTRYPOINT ["/start.sh"]',
        RUN_PYTHON3,
    ),
    "venv-forgotten": (venv("/app/.venv"), RUN_PYTHON3),
    "console-script": (
        venv("/opt/tool")
        + "; (echo '#!/opt/tool/bin/python'; cat /app/main.py) > /usr/local/bin/agent; chmod 755 /usr/local/bin/agent",
        'ENTRYPOINT ["env", "A=1", "agent"]',
    ),
    "venv-into-root": (
        f"mv /opt/conda /root/python; /root/python/bin/{venv('/app/.venv')}",
        'ENTRYPOINT ["/app/.venv/bin/python", "/app/main.py"]',
    ),
    "conda": (IN_CONDA, f"ENV PATH=/opt/conda/bin:{USUAL}", RUN_PYTHON3),
    "conda-off-path": (IN_CONDA, RUN_PYTHON3),
    "relative-pythonpath": (
        f"{PIP} {INSTALL} --target /app/deps $WANTED",
        "WORKDIR /app",
        "ENV PYTHONPATH=deps",
        RUN_PYTHON3,
    ),
    "beside-the-script": (f"{PIP} {INSTALL} --upgrade --target /app $WANTED", RUN_PYTHON3),
    "user-site": (
        f"HOME=/home/agent {PIP} {INSTALL} --user $WANTED; chown -R agent /home/agent",
        RUN_PYTHON3,
    ),
    "sitecustomize": (
        f"{PIP} {INSTALL} --target /opt/more $WANTED; echo 'import sys; sys.path.append(\"/opt/more\")' >> /etc/python3.11/sitecustomize.py",
        RUN_PYTHON3,
    ),
}
NEED_CONDA = ("venv-into-root", "conda", "conda-off-path")
USERS = ("root", "agent", "agent", "12345", "12345:staff")
FIRST = "$(find /app /opt /srv /usr/local /home -name '%s' -not -path '*/pip/*' -not -path '*/_vendor/*')"
# Each is what comes before the installation, and what comes after.
PERMISSIONS = {
    "open": ("", ""),
    "umask-077": ("umask 077", "umask 022"),
    "one-file-closed": (
        "",
        f"for each in {FIRST % 'idnadata.py'} {FIRST % 'six.py'}; do chmod 600 $each; done",
    ),
    "for-a-group": (
        "",
        f"for each in {FIRST % 'idna'} {FIRST % 'iniconfig'}; do chgrp staff $each; chmod 750 $each; done",
    ),
}
DAMAGE = {
    "none": "",
    "none-either": "",
    "no-libexpat": "rm /usr/lib/*/libexpat.so*",
    "no-encodings": "rm -r /usr/lib/python3.11/encodings",
    "no-base-python": "rm /usr/bin/python3.11",
    "code-deleted": f"rm -rf {FIRST % 'six.py'} {FIRST % 'iniconfig'}",
}
# Each makes /usr/local/bin/hello.
PROGRAMS = {
    "sound": script("$HELLO", "#!/bin/sh", "exit 0"),
    "mode-700": "cp /bin/true $HELLO; chmod 700 $HELLO",
    "no-interpreter": script("$HELLO", "#!/usr/bin/absent", "exit 0"),
    "env-finds-nothing": script("$HELLO", "#!/usr/bin/env absent", "exit 0"),
    "crlf": "printf '#!/bin/sh\\r\\nexit 0\\r\\n' > $HELLO; chmod 755 $HELLO",
    "no-library": "cp /usr/bin/tic $HELLO; rm /usr/lib/*/libtic.so*",
    "links-into-root": "cp /bin/true /root/true; ln -s /root/true $HELLO",
    "absent": "",
}
NPM = "PATH=/opt/node/bin:$PATH npm --offline --no-audit --loglevel=silent"
NPM_LAYOUTS = {
    "beside-node": f"{NPM} install -g /parts/ms-*.tgz",
    "npmrc": f"echo 'prefix=${{HOME}}/.npm-global' | tee /root/.npmrc > /home/agent/.npmrc; HOME=/home/agent {NPM} install -g /parts/is-*.tgz",
    "elsewhere": f"{NPM} install -g --prefix /srv/tools /parts/is-*.tgz",
}


class Recipe(NamedTuple):
    layout: str
    user: str
    permissions: str
    damage: str
    program: str
    npm: str
    wanted: tuple
    in_a_tool_venv: str

    def __str__(self):
        return ",".join(filter(None, self[:6]))

    @property
    def base(self):
        return "conda" if self.layout in NEED_CONDA else "node" if self.npm else "plain"

    @property
    def installation(self):
        before, after = PERMISSIONS[self.permissions]
        steps = [
            f"WANTED={self.in_a_tool_venv}",
            venv("/root/.local/pipx/venvs/tool"),
            NPM_LAYOUTS.get(self.npm),
            "ln -s /opt/node/bin/node /opt/node/bin/npm /usr/local/bin" if self.npm else "",
            f"WANTED='{' '.join(self.wanted)}'",
            before,
            LAYOUTS[self.layout][0],
            after,
        ]
        return "\n".join(filter(None, steps))

    @property
    def spoiling(self):
        return f"HELLO=/usr/local/bin/hello\n{PROGRAMS[self.program]}\n{DAMAGE[self.damage]}\ntrue"

    @property
    def settings(self):
        return [f"USER {self.user}", *LAYOUTS[self.layout][1:]]


def recipes(count):
    chance = random.Random(int(os.environ.get("MIXED_SEED", 0)))

    def evenly(choices):
        """Each comes up about as often as the others, in a shuffled order."""
        drawn = (list(choices) * count)[:count]
        chance.shuffle(drawn)
        return drawn

    columns = map(evenly, (LAYOUTS, USERS, PERMISSIONS, DAMAGE, PROGRAMS, [*NPM_LAYOUTS, "", "", ""]))
    for layout, *middle, npm in zip(*columns, strict=True):
        *wanted, other, _ = chance.sample(sorted(PACKAGES), 4)
        yield Recipe(layout, *middle, "" if layout in NEED_CONDA else npm, tuple(wanted), other)
