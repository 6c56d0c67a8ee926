"""The deployment files are not run here. They are held to their schemas, and to the code."""

import re
import sys
import tomllib

import kubernetes_validate
import pytest
import yaml

from clamor.settings import load_settings
from clamor.streams.kafka.metrics import DEFAULT_PORT
from deploy.servers.process import ROOT, run

DEPLOY = ROOT / "deploy"


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text())


SERVICES = load("compose.yaml")["services"]
KUSTOMIZATION = load("kubernetes/kustomization.yaml")
POD = load("kubernetes/deployment.yaml")["spec"]["template"]["spec"]


def settings_from(variables, monkeypatch):
    """Each CLAMOR_* variable must be a setting, since a misspelt one would be ignored."""
    ours = {name: value for name, value in variables.items() if name.startswith("CLAMOR_")}
    for name, value in ours.items():
        monkeypatch.setenv(name, value)
    settings = load_settings({})
    assert ours == {name: getattr(settings, name[7:].lower()) for name in ours}
    return settings


@pytest.mark.parametrize("name", KUSTOMIZATION["resources"])
def test_a_manifest_fits_the_kubernetes_schema(name):
    manifest = load(f"kubernetes/{name}")
    assert kubernetes_validate.validate(manifest, "1.32", strict=True)


def test_the_compose_file_fits_its_schema():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.compose-spec"]
    assert "ok" in run([*command, DEPLOY / "compose.yaml"])


def test_compose_opens_only_loopback_and_has_no_default_password():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
    password = SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert password.startswith("${POSTGRES_PASSWORD:?")


def test_compose_workers_find_the_broker(monkeypatch):
    settings = settings_from(SERVICES["worker"]["environment"], monkeypatch)
    assert f"//{settings.broker}," in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert f":{DEFAULT_PORT}/ready" in SERVICES["worker"]["healthcheck"]["test"][-1]


def test_probes_go_where_the_worker_listens(monkeypatch):
    [container] = POD["containers"]
    variables = dict(item.split("=") for item in KUSTOMIZATION["configMapGenerator"][0]["literals"])
    variables |= {item["name"]: item["value"] for item in container["env"] if "value" in item}
    [port] = container["ports"]
    assert settings_from(variables, monkeypatch).metrics == f"0.0.0.0:{port['containerPort']}"


def test_the_pod_runs_this_release_as_the_images_user():
    [user] = re.findall(r"^USER (\d+)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    assert POD["securityContext"]["runAsUser"] == int(user) != 0
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert KUSTOMIZATION["images"][0]["newTag"] == version


def test_the_server_needs_a_token_and_is_probed_where_it_listens(monkeypatch):
    service = SERVICES["server"]
    settings = settings_from(service["environment"], monkeypatch)
    assert settings.token.startswith("${CLAMOR_TOKEN:?")
    assert f":{settings.port}/live" in service["healthcheck"]["test"][-1]
    [container] = load("kubernetes/server.yaml")["spec"]["template"]["spec"]["containers"]
    assert container["ports"][0]["containerPort"] == settings.port
    assert "CLAMOR_TOKEN" in [item["name"] for item in container["env"] if "valueFrom" in item]
