"""The manifests before a real Kubernetes API server, with Pod Security admission on."""

import json
import re

import pytest

from scripts.servers import NotInstalledError
from tests.support.kubernetes import api_server

pytestmark = pytest.mark.slow

DRY_RUN = ("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--output=json", "--filename=-")


def kind_without_schema(kind):
    """KEDA's own definitions are not ours to copy, so the server checks only the metadata of its objects."""
    plural, anything = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1alpha1", "served": True, "storage": True, "schema": {"openAPIV3Schema": anything}}
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.keda.sh"},
        "spec": {"group": "keda.sh", "scope": "Namespaced", "names": names, "versions": [version]},
    }


@pytest.fixture(scope="module")
def kubectl(overlays, tmp_path_factory):
    namespaces = [each for each in overlays["production"] if each["kind"] == "Namespace"]
    kinds = [kind_without_schema(kind) for kind in ("ScaledObject", "TriggerAuthentication")]
    try:
        with api_server(tmp_path_factory.mktemp("cluster")) as kubectl:
            kubectl("apply", "--filename=-", objects=namespaces + kinds).check_returncode()
            kubectl("wait", "--for=condition=Established", "crd", "--all").check_returncode()
            yield kubectl
    except NotInstalledError as error:
        pytest.skip(str(error))


def pod_of(workload):
    """Pod Security refuses pods. Of a Deployment it only warns."""
    template = workload["spec"]["template"]
    claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
    volumes = template["spec"]["volumes"] + [{"name": n, "persistentVolumeClaim": {"claimName": n}} for n in claims]
    metadata = workload["metadata"] | template["metadata"]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"] | {"volumes": volumes}}


def test_every_object_and_every_pod_is_admitted_with_no_warning(kubectl, objects):
    pods = [pod_of(each) for each in objects if "template" in each.get("spec", {})]

    answer = kubectl(*DRY_RUN, objects=objects + pods)

    assert (answer.returncode, answer.stderr) == (0, "")
    admitted = {(each["kind"], each["metadata"]["name"]): each for each in json.loads(answer.stdout)["items"]}
    assert admitted.keys() == {(each["kind"], each["metadata"]["name"]) for each in objects + pods}
    # A server that lacks a feature drops its fields in silence.
    sandbox = admitted["Pod", "code-exec"]["spec"]
    assert (sandbox["hostUsers"], sandbox["containers"][0]["securityContext"]["procMount"]) == (False, "Unmasked")


def test_code_exec_breaks_three_rules_of_the_restricted_level_and_no_other(kubectl, overlays):
    [pod] = [pod_of(each) for each in overlays["production"] if "kibitz/sandbox" in each["metadata"].get("labels", {})]
    pod["metadata"]["namespace"] = "kibitz"

    refusal = kubectl(*DRY_RUN, objects=[pod]).stderr.partition('violates PodSecurity "restricted:latest": ')[2]

    rules = re.sub(r" \(.*?\)", "", refusal.strip()).split(", ")
    assert sorted(rules) == ["forbidden AppArmor profile", "procMount", "seccompProfile"]
