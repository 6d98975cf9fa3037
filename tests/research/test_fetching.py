"""Pure classification: nothing here opens a connection."""

from ipaddress import ip_network

import pytest

from langgraph_app.research.fetching import Domains, host_of, is_internal, without_credentials


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "192.0.0.192",
        "::",
        "::1",
        "fe80::1%lo",
        "fc00::1",
        "fec0::1",
        "ff02::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_internal_addresses_in_every_spelling(address):
    assert is_internal(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_public_addresses(address):
    assert not is_internal(address)


def test_the_operator_allows_only_the_networks_named():
    allowed = [ip_network("10.2.0.0/16")]
    assert not is_internal("10.2.3.4", allowed) and is_internal("10.3.0.1", allowed)


@pytest.mark.parametrize(
    "url", ["file:///a", "ftp://a.example", "http://", "http://[", "http://a:x", "http://a\\@b"]
)
def test_only_web_addresses_have_a_host(url):
    assert host_of(url) == ""


def test_domain_lists_cover_subdomains_and_no_lookalikes():
    domains = Domains(
        allow=(("bees.example", "tax.example"), ("bees.example",)), deny=("ads.bees.example",)
    )
    hosts = [
        "BEES.example.",
        "a.bees.example",
        "x.ads.bees.example",
        "notbees.example",
        "bees.example@b.example",
        "tax.example",
    ]
    assert [domains.permit(f"https://{host}/") for host in hosts] == [
        True,
        True,
        False,
        False,
        False,
        False,
    ]


def test_credentials_are_taken_out_of_a_url_and_nothing_else():
    url = "https://me:pw@a.example/p?id=7&X-Amz-Signature=abc&key=en&apiKey=z#access_token=t"
    assert without_credentials(url) == "https://a.example/p?id=7&key=en"
