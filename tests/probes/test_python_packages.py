"""The cases are reductions of bugs that other inventory tools have had."""

import base64
import email
import hashlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.utils import canonicalize_name

from harness_probes.names import normalise
from harness_probes.python import metadata
from tests.support.cli import values
from tests.support.files import Symlink, distribution, look, make_host, write_tree


@pytest.fixture
def inventory(tmp_path):
    def inventory(files):
        write_tree(tmp_path, files)
        return look(make_host(tmp_path, live=True, search_path=["/a", "/b"]), "python.packages")

    return inventory


def wheel(name, version, *headers, folder="a", **options):
    return distribution(name, version, *headers, folder=folder, **options)


def test_what_is_recorded(inventory):
    headers = (
        "Summary: Does\n  things",
        "Requires-Dist: bar>=1",
        "Project-URL: Docs, https://example.test/d",
    )
    found = inventory(wheel("Foo-Bar", "1.0", *headers, modules=["foo/__init__.py", "_fast.cpython-312.so"]))
    assert found.by_id["python.package:foo-bar"].details == {
        "name": "Foo-Bar",
        "imports": ["_fast", "foo"],
        "summary": "Does things",
        "url": "https://example.test/d",
        "requires": ["bar>=1"],
        "installer": "pip",
        "location": "/a",
    }


def test_an_empty_dist_info_loses_to_a_valid_one(inventory):
    found = inventory({"a/foo-1.0.dist-info/": "", **wheel("foo", "2.0")})
    assert found.value("python.package:foo") == "2.0"
    assert found.value("python.problem:foo") == ["bad-metadata"]


@pytest.mark.parametrize("second_name", ["foo-bar", "foo_bar", "Foo.Bar"])
def test_the_first_folder_wins_and_the_rest_are_shadows(inventory, second_name):
    found = inventory({**wheel("foo_bar", "1.0"), **wheel(second_name, "2.0", folder="b")})
    assert values(found, "python.package:") == {"foo-bar": "1.0"}
    assert found.detail("python.package:foo-bar", "shadowed") == [{"version": "2.0", "location": "/b"}]


def test_versions_in_one_folder_are_a_conflict_and_none_is_picked(inventory):
    found = inventory({**wheel("foo", "1.0"), **wheel("foo", "2.0"), **wheel("foo", "3.0")})
    assert found.by_id["python.package:foo"].status == "unverified"
    assert found.detail("python.package:foo", "duplicated") == ["1.0", "2.0", "3.0"]
    assert found.value("python.problem:foo") == ["duplicated"]


def test_two_records_of_one_version_are_no_conflict(inventory):
    found = inventory({**wheel("foo", "1.0"), "a/foo.egg-info/PKG-INFO": "Name: foo\nVersion: 1.0\n"})
    assert (found.value("python.package:foo"), found.lookup("python.problem:foo")) == ("1.0", None)


def test_a_tilde_leftover_is_not_installed(inventory):
    found = inventory({"a/~ar-1.0.dist-info/METADATA": "Name: bar\nVersion: 1.0\n"})
    assert found.lookup("python.package:bar") is None
    assert values(found, "python.problem:") == {"~ar": ["debris"]}


def test_eggs(inventory):
    found = inventory(
        {
            "a/egg-1.0.egg-info": "Name: egg\nVersion: 1.0\n",
            "a/old.egg-info/PKG-INFO": "Name: old\nVersion: 0.23ubuntu1\n",
            "a/old.egg-info/requires.txt": "six\n\n[fast:python_version<'3']\nlxml\n",
        }
    )
    assert values(found, "python.package:") == {"egg": "1.0", "old": "0.23ubuntu1"}
    assert found.detail("python.package:old", "requires") == [
        "six",
        "lxml ; (python_version<'3') and extra == \"fast\"",
    ]


def test_vendored_distributions_are_not_listed(inventory):
    found = inventory({**wheel("setuptools", "81.0"), **wheel("zipp", "3.0", folder="a/setuptools/_vendor")})
    assert values(found, "python.package:") == {"setuptools": "81.0"}


@pytest.mark.parametrize(
    ("content", "problems"),
    [
        (b"", ["bad-metadata"]),
        ("Name: foo\nVersion: 1.0\nSummary: caf\xe9\n".encode("latin-1"), ["bad-encoding"]),
        (b"\xef\xbb\xbfName: foo\r\nVersion: 1.0\r\n\r\nVersion: 9\r\n", None),
    ],
)
def test_odd_metadata_keeps_the_package(inventory, content, problems):
    found = inventory({**wheel("foo", "1.0"), "a/foo-1.0.dist-info/METADATA": content})
    assert (found.value("python.package:foo"), found.value("python.problem:foo")) == ("1.0", problems)


def test_a_fifo_or_a_loop_in_place_of_metadata_is_reported(inventory, tmp_path):
    write_tree(tmp_path, {"a/pipe-1.0.dist-info/": "", "a/loop-2.0.dist-info": Symlink("loop-2.0.dist-info")})
    os.mkfifo(tmp_path / "a/pipe-1.0.dist-info/METADATA")
    assert values(inventory({}), "python.problem:") == {"loop": ["bad-metadata"], "pipe": ["bad-metadata"]}


def test_metadata_without_its_code_is_broken(inventory, tmp_path):
    write_tree(tmp_path, wheel("PyYAML", "6.0", modules=["yaml/__init__.py", "_yaml/__init__.py"]))
    (tmp_path / "a/yaml/__init__.py").unlink()
    found = inventory({})
    assert found.detail("python.package:pyyaml", "broken") is True
    assert found.value("python.problem:pyyaml") == ["broken"]


def test_deleted_tests_and_a_package_with_no_code_are_not_broken(inventory, tmp_path):
    write_tree(tmp_path, wheel("foo", "1.0", modules=["foo.py", "tests/__init__.py"]))
    (tmp_path / "a/tests/__init__.py").unlink()
    assert values(inventory(wheel("meta", "1.0", modules=[])), "python.problem:") == {}


def test_an_editable_install_whose_folder_is_gone_is_broken(inventory):
    link = '{"url": "file:///gone%20away", "dir_info": {"editable": true}}'
    found = inventory({**wheel("foo", "1.0", modules=[]), "a/foo-1.0.dist-info/direct_url.json": link})
    assert found.detail("python.package:foo", "editable") is True
    assert "/gone away is gone" in found.detail("python.problem:foo", "notes")[0]


def test_a_namespace_package_names_its_members(inventory):
    modules = ["google/_upb/_message.abi3.so", "google/protobuf/__init__.py", "google/protobuf/a/b.py"]
    found = inventory(wheel("protobuf", "7.0", modules=modules))
    assert found.detail("python.package:protobuf", "imports") == ["google._upb._message", "google.protobuf"]


def test_an_archive_on_the_path_is_a_gap_not_a_silence(inventory):
    assert inventory({"b": b"PK\x03\x04"}).lookup("python.package:foo").status == "unverified"


words = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=12)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Name", "VERSION", "Requires-Dist", "License"]), words, st.booleans())
    )
)
def test_headers_agree_with_the_email_parser(fields):
    text = (
        "".join(f"{key}: {value}" + "\n\tName: x" * folded + "\n" for key, value, folded in fields)
        + "\nName: body"
    )
    message, parsed = email.message_from_string(text), metadata.parse_headers(text.encode())
    for key in ("name", "version", "requires-dist"):
        assert parsed.get(key, []) == [" ".join(each.split()) for each in message.get_all(key, [])]


@given(st.lists(st.lists(st.sampled_from(["a", "ab", "b.py", "c-1.dist-info"]), min_size=1, max_size=3)))
def test_top_level_entries_agree_with_reading_every_row(rows):
    record = "\r\n".join("/".join(parts) + ",sha256=a/b,1" for parts in rows)
    assert metadata.top_level_entries(record) == list(dict.fromkeys(parts[0] for parts in rows))


@given(st.text("aB1-_.", min_size=1))
def test_names_normalise_as_packaging_does(name):
    assert normalise(name) == canonicalize_name(name)


def test_a_running_sandbox_sees_a_compiled_module_that_is_gone_or_foreign(inventory):
    gone = wheel("gone", "1", modules=["gone/__init__.py", "gone/fast.abi3.so"])
    del gone["a/gone/fast.abi3.so"]
    foreign = wheel(
        "old", "1", modules=["old/__init__.py", "old/fast.pyi", "old/fast.cpython-27-x86_64-linux-gnu.so"]
    )
    snapshot = inventory(
        gone | foreign | wheel("sound", "1", modules=["sound/__init__.py", "sound/a.abi3.so"])
    )
    assert values(snapshot, "python.problem:") == {"gone": ["incomplete"], "old": ["incomplete"]}


@pytest.mark.parametrize(("size", "problems"), [(500, {"fpdf2": ["incomplete"]}), (50, {})])
def test_a_package_whose_files_another_has_overwritten(inventory, size, problems):
    files = {}
    for name, version in (("fpdf2", "2"), ("fpdf", "1")):
        content = name.ljust(size)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content.encode()).digest()).rstrip(b"=").decode()
        files |= wheel(name, version, modules=[]) | {"a/fpdf/__init__.py": content}
        files[f"a/{name}-{version}.dist-info/RECORD"] = f"fpdf/__init__.py,sha256={digest},{size}\n"
    assert values(inventory(files), "python.problem:") == problems
