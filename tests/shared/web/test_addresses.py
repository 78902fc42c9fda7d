"""The rule as a pure function. Nothing here is connected to."""

from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.shared.web.fetch import is_public_address

PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
    192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
    :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 ::127.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_is_refused(address):
    assert not is_public_address(address)


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "64:ff9b::808:808"])
def test_a_public_address_is_allowed(address):
    assert is_public_address(address)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_change_the_verdict(address):
    six_to_four = IPv6Address(0x2002 << 112 | int(address) << 80)
    verdicts = {is_public_address(str(form)) for form in (f"::ffff:{address}", f"64:ff9b::{address}", six_to_four)}
    assert verdicts == {is_public_address(str(address))}
