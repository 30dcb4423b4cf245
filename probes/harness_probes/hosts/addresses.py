"""The addresses that no probe may contact, because they hand out a cloud machine's credentials."""

from __future__ import annotations

from ipaddress import IPv6Address, ip_address

_METADATA_NAMES = ("metadata", "metadata.google.internal", "metadata.goog", "instance-data")
# The rest are link-local.
_METADATA_ADDRESSES = ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd20:ce::254")


def is_metadata_address(host: str) -> bool:
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        name = host.lower().rstrip(".")
        # A proxy would resolve forms such as 0xA9FEA9FE for us, so no name may end in a number.
        last_label = name.rpartition(".")[2]
        return name in _METADATA_NAMES or last_label.isdecimal() or last_label.startswith("0x")
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return address.is_link_local or str(address) in _METADATA_ADDRESSES
