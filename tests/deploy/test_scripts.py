"""The certificates, and what start.sh makes of them."""

import shutil
import ssl
import stat
import sys

import pytest

from tests.deploy.recipes import DEPLOY, START, call, make_certificates

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
ROLES = ("scheduler", "worker", "client")
DAY = 86_400


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("tls") / "our cluster's")


def refusal(done):
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("error: ") == 1
    return done.stderr


def test_each_role_has_a_private_key_and_the_authority_has_none(certificates):
    keys = {path: path.read_text() for path in certificates.parent.rglob("*") if path.is_file()}
    keys = {path: text for path, text in keys.items() if "PRIVATE KEY" in text}
    assert set(keys) == {certificates / role / "key.pem" for role in ROLES}
    assert len(set(keys.values())) == 3
    assert {stat.S_IMODE(path.stat().st_mode) for path in keys} == {0o600}
    for role in ROLES:
        files = certificates / role
        ssl.create_default_context().load_cert_chain(files / "cert.pem", files / "key.pem")


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("purpose", ["sslclient", "sslserver"])
def test_all_can_connect_and_a_client_cannot_serve(certificates, role, purpose):
    trust = ("-x509_strict", "-purpose", purpose, "-CAfile", certificates / "scheduler" / "ca.pem")
    verified = call("openssl", "verify", *trust, certificates / role / "cert.pem")
    assert (verified.returncode == 0) == ((role, purpose) != ("client", "sslserver"))


def test_certificates_last_the_days_asked_for(tmp_path):
    assert call(DEPLOY / "certificates.sh", "new/tls/", 30, folder=tmp_path).returncode == 0
    check = ("openssl", "x509", "-in", tmp_path / "new/tls/worker/cert.pem", "-checkend")
    assert [call(*check, days * DAY).returncode for days in (29, 31)] == [0, 1]


@pytest.mark.parametrize("words", [(), ("--help",), ("tls", "0"), ("tls", "a year"), (".",)])
def test_bad_words_make_nothing(tmp_path, words):
    refusal(call(DEPLOY / "certificates.sh", *words, folder=tmp_path))
    assert not list(tmp_path.iterdir())


def test_certificates_are_never_overwritten(certificates):
    key = certificates / "client" / "key.pem"
    before = key.read_bytes()
    assert "exists" in refusal(call(DEPLOY / "certificates.sh", certificates))
    assert key.read_bytes() == before


def test_a_command_gets_tls_and_a_dashboard_address_for_the_tunnel(certificates):
    code = (
        "import distributed as d; s = d.Security(); "
        "print(s.require_encryption, s.tls_client_key, d.utils.format_dashboard_link('head', 1))"
    )
    words = (certificates.name, "client", sys.executable, "-c", code)
    shown = call(START, *words, folder=certificates.parent).stdout
    assert shown == f"True {certificates}/client/key.pem http://127.0.0.1:1/status\n"


@pytest.mark.parametrize(
    "words",
    [("scheduler",), ("scheduler", "--port=0"), ("worker", "tcp://127.0.0.1:1"), ("head", "x")],
)
def test_nothing_starts_without_a_host_or_without_tls(certificates, words):
    assert "usage:" in refusal(call(START, certificates, *words))


@pytest.mark.parametrize("words", [("scheduler", "127.0.0.1"), ("worker", "tls://127.0.0.1:1")])
def test_a_link_to_the_script_reaches_dask_which_names_a_mistyped_option(
    certificates, tmp_path, words
):
    (tmp_path / "start").symlink_to(START)
    said = call(tmp_path / "start", certificates, *words, "--prot", 1).stderr
    assert f"Usage: dask {words[0]}" in said
    assert "No such option '--prot'" in said


def test_missing_and_mixed_files_are_named(certificates, tmp_path):
    assert f"Cannot read {tmp_path}/client/" in refusal(call(START, tmp_path, "client", "true"))
    other = make_certificates(tmp_path / "other")
    shutil.copy(certificates / "client" / "ca.pem", other / "client")
    assert "cert.pem is not valid (unable to" in refusal(call(START, other, "client", "true"))


def test_slurms_memory_needs_a_unit(certificates):
    asked = call(START, certificates, "slurm", "--memory", 16000, "batch", "manifest.csv")
    assert "--memory is 15.62 kiB, but 4 cores need at least 2.00 GiB" in refusal(asked)


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_the_scripts_are_portable_shell():
    checked = call("shellcheck", *DEPLOY.glob("*.sh"))
    assert checked.returncode == 0, checked.stdout
