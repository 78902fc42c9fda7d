"""The address rule: where a URL that the owner did not write may lead."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some releases of Python call these global. The last is Azure's host service.
_ALSO_PRIVATE = tuple(map(ip_network, ["192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20", "168.63.129.16/32"]))


def is_public_address(text: str) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by that."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if isinstance(address, IPv6Address) and address not in _UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _ALSO_PRIVATE)
