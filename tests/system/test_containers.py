"""The recipes for Compose and Kubernetes: checked by their own tools, and their commands run."""

import re
import shutil
from importlib.resources import files

import pytest
import yaml

from tests.deploy.recipes import DEPLOY, call, make_certificates
from tests.running.datasets import bits
from tests.system.hosts import network, open_ports, start

pytestmark = pytest.mark.system

CRDS = "operator/deployment/helm/dask-kubernetes-operator/crds"
CLUSTER, JOB = (
    yaml.safe_load((DEPLOY / "kubernetes" / name).read_text())
    for name in ("cluster.yaml", "batch.yaml")
)


def without_an_image(words, mounts):
    """Return a container's command, with each mount point replaced by a folder of this machine."""
    points = re.compile("|".join(f"^{point}|(?<==){point}" for point in mounts))
    program, *words = (points.sub(lambda point: str(mounts[point[0]]), word) for word in words)
    return DEPLOY / program, *words


def test_the_commands_of_the_compose_file(processes, short, tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose")
    tls = make_certificates(tmp_path / "tls")
    variables = {"OWNER": "1:1", "CERTIFICATES": str(tls), "DATA": str(tmp_path), "WORKERS": "1"}
    variables["DOCKER_HOST"] = f"unix://{tmp_path}/no-engine"
    words = ("-f", DEPLOY / "compose.yaml", "--profile", "client", "config")
    resolved = call("docker-compose", *words, environment=variables)
    assert resolved.returncode == 0, resolved.stderr
    services = yaml.safe_load(resolved.stdout)["services"]

    with network(1) as (host,):

        def run(name, key, *more):
            assert services[name]["network_mode"] == "host"
            command = without_an_image(services[name][key], {"/certificates": tls})
            return start(processes, *host.prefix, *command, *more)

        run("scheduler", "command")
        run("worker", "command").until_it_says("Registered to")
        words = (*short.words, "-o", tmp_path / "out", "--scheduler", "tls://127.0.0.1:8786")
        run("client", "entrypoint", *words).succeeds()
        assert not open_ports(host)
    assert bits(tmp_path / "out") == short.bits


def closed(schema):
    """Forbid unknown fields, as kubectl does."""
    if not isinstance(schema, dict):
        return schema
    schema = {key: closed(value) for key, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    return schema


def test_the_manifests_fit_the_operators_schema():
    jsonschema = pytest.importorskip("jsonschema")
    package = files(pytest.importorskip("dask_kubernetes"))
    definition = yaml.safe_load((package / CRDS / "daskcluster.yaml").read_text())["spec"]
    (version,) = definition["versions"]
    assert CLUSTER["apiVersion"] == f"{definition['group']}/{version['name']}"
    assert CLUSTER["kind"] == definition["names"]["kind"]
    cluster = closed(version["schema"]["openAPIV3Schema"]["properties"]["spec"])
    pod = cluster["properties"]["worker"]["properties"]["spec"]
    jsonschema.Draft4Validator(cluster).validate(CLUSTER["spec"])
    jsonschema.Draft4Validator(pod).validate(JOB["spec"]["template"]["spec"])
    assert not jsonschema.Draft4Validator(pod).is_valid({"containers": [{"name": "a", "arg": []}]})


def pod_command(pod, host, service, mounts):
    """Fill in a pod's variables as the kubelet would, and the service's address as DNS would."""
    (container,) = pod["containers"]
    values = {each["name"]: each.get("value", host.address) for each in container.get("env", [])}
    words = (re.sub(r"\$\((\w+)\)", lambda name: values[name[1]], w) for w in container["args"])
    words = [word.replace(*service) for word in words]
    return *host.prefix, *without_an_image(words, mounts)


def test_the_commands_of_the_pods(processes, many, tmp_path):
    operator = pytest.importorskip("dask_kubernetes.operator.controller.controller")
    name, spec = CLUSTER["metadata"]["name"], CLUSTER["spec"]
    service = operator.build_scheduler_service_spec(name, spec["scheduler"]["service"], {}, {})
    scheduler = operator.build_scheduler_deployment_spec(name, spec["scheduler"]["spec"], {}, {})
    worker = operator.build_worker_deployment_spec(
        "default", "lab", name, "0", spec["worker"]["spec"], {}, {}
    )
    assert service["spec"]["selector"].items() <= scheduler["metadata"]["labels"].items()
    (port,) = (each["port"] for each in service["spec"]["ports"])
    data = shutil.copytree(many.manifest.parent, tmp_path / "data")
    mounts = {"/certificates": make_certificates(tmp_path / "tls"), "/data": data}

    with network(3) as hosts:
        dns = (f"//{service['metadata']['name']}:", f"//{hosts[0].address}:")

        def run(owner, host):
            pod = owner["spec"]["template"]["spec"]
            return start(processes, *pod_command(pod, host, dns, mounts))

        run(scheduler, hosts[0])
        run(worker, hosts[1]).until_it_says("Registered to")
        run(JOB, hosts[2]).succeeds()
        assert open_ports(hosts[0]) == {f"{hosts[0].address}:{port}"}
    assert {name: bits(data / "results" / name) for name in many.bits} == many.bits
