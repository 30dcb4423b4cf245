"""What is commonly known about programs. It is model-written, and never a finding."""

from __future__ import annotations

PYTHONS = ("python", "python3")
SHELLS = ("bash", "sh")
_BASIC = (
    "[ awk base64 basename cat chmod chown cksum cmp comm cp cut date dd df diff dirname du echo env expand expr"
    " false find fold grep egrep fgrep gunzip gzip head id install join kill ln ls md5sum mkdir mkfifo mktemp mv nice"
    " nl nohup nproc od paste printenv printf pwd readlink realpath rm rmdir sed seq sha1sum sha256sum sha512sum shuf"
    " sleep sort split stat sync tac tail tar tee test timeout touch tr true truncate tty uname uniq unlink wc whoami"
    " xargs yes"
)
BASIC = frozenset(_BASIC.split())
_OF_ANY_SHELL = (
    "alias bg break cd command continue echo eval exec exit export false fg getopts hash jobs kill local printf pwd"
    " read readonly return set shift test trap true type ulimit umask unalias unset wait"
)
_OF_BASH = (
    "bind builtin caller compgen complete compopt declare dirs disown enable fc help history let logout mapfile popd"
    " pushd readarray shopt source suspend typeset"
)
# The shells that have each command built in.
BUILT_INTO: dict[str, tuple[str, ...]] = dict.fromkeys(_OF_ANY_SHELL.split(), SHELLS)
BUILT_INTO |= dict.fromkeys(_OF_BASH.split(), SHELLS[:1])
BUILT_INTO |= {name: (*BUILT_INTO[name], "cmd") for name in ("cd", "echo", "exit", "popd", "pushd", "set")}

# Packages that are not named after their program. Any one of the programs shows that the package is there.
_BROUGHT = {
    "pdftoppm": "poppler poppler-utils",
    "tesseract": "tesseract-ocr",
    "soffice libreoffice": "libreoffice libreoffice-core libreoffice-still",
    "magick convert": "imagemagick",
    "gs gswin64c": "ghostscript",
    "dot": "graphviz",
    "node": "nodejs",
    "java": "default-jdk default-jre default-jre-headless openjdk",
    "pdflatex": "basictex mactex miktex texlive texlive-core texlive-latex-base",
    "xelatex": "texlive-xetex",
    "rg": "ripgrep",
    "gh": "github-cli",
    "az": "azure-cli",
    "aws": "awscli",
    "pwsh": "powershell",
    "exiftool": "libimage-exiftool-perl",
    "rsvg-convert": "librsvg librsvg2-bin",
    "Rscript": "r r-base",
    "7z": "p7zip p7zip-full",
    "blastn": "blast ncbi-blast+",
    "psql": "postgresql-client",
    "pip pip3": "python3-pip",
    "python3": "python python-is-python3",
    "chromium chromium-browser": "chromium chromium-browser",
    "google-chrome google-chrome-stable chrome": "chrome google-chrome google-chrome-stable",
}
BROUGHT_BY = {package: names.split() for names, packages in _BROUGHT.items() for package in packages.split()}
# The system packages whose version is a program's, where they have another name.
PACKAGED_AS = {"java": ("openjdk*-jre-headless", "java-*-openjdk-headless"), "node": ("nodejs",)}
# Programs that do one another's job.
_ALIKE = ("python python3", "pip pip3", "soffice libreoffice", "magick convert", "curl wget", "rg grep")
ALIKE = {name: group.split() for group in _ALIKE for name in group.split()}
INSTALLERS = {
    "apt": ("apt", "apt-get"),
    "conda": ("conda", "mamba", "micromamba"),
    "dnf": ("dnf", "yum", "microdnf"),
    "npm": ("npm", "pnpm", "yarn", "bun"),
    "pip": ("pip", "pip3", "uv"),
}
# Words for a kind of program, or for a product, and the programs of which any will do.
_KINDS = {
    "browser webbrowser headlessbrowser": "chromium chromium-browser google-chrome firefox msedge",
    "compiler ccompiler": "gcc cc clang g++",
    "c++ c++compiler": "g++ clang++ c++",
    "editor texteditor": "vim vi nano emacs",
    "rust": "rustc cargo",
    "shell": "bash sh",
}
_OF_A_KIND = {word: names.split() for words, names in _KINDS.items() for word in words.split()}
_WELL_KNOWN = (
    "cargo clang cmake code deno docker dotnet ffmpeg ffprobe g++ gcc git go inkscape jq kubectl make npx pandoc pdftotext"
    " perl php ping podman qpdf rsync ruby rustc sqlite3 ssh sudo terraform unzip vim wkhtmltopdf zip zsh"
)


def meant_by(name: str) -> list[str]:
    """The programs that people mean by a name, if it is well known as a program's."""
    known = {*_WELL_KNOWN.split(), *SHELLS, *BASIC, *ALIKE, *" ".join(_BROUGHT).lower().split()}
    known.update(*INSTALLERS.values())
    hyphenated, name = name.replace(" ", "-"), name.replace(" ", "")  # GitHub CLI, Libre Office
    return (
        BROUGHT_BY.get(name)
        or BROUGHT_BY.get(hyphenated)
        or _OF_A_KIND.get(name)
        or ([name] if name in known else [])
    )
