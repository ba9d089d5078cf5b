"""`what-if manifest`: node classes, node pools and aws-auth in a file that `kubectl apply` would get."""

import json

import pytest
import yaml

from support.manifests import AUTO_MODE, KARPENTER, pool
from support.plans import FORMATS, faults
from support.world import ACCOUNT, row

ARN = f"arn:aws:iam::{ACCOUNT}:role/"
ROLES = {"node": None, "karpenter": None, "workers": None, "spare": None, "bare": {"policies": []}}
PROD = {
    "auth_mode": "CONFIG_MAP",
    "nodegroups": {"general": "node"},
    "node_classes": {"default": "karpenter", "idle": {"role": "spare", "used": False}},
}
WORLD = {
    "roles": ROLES,
    "instance_profiles": {"unmapped": "spare", "empty": None},
    "asgs": {"own": {"cluster": "prod", "role": "workers"}},
    "clusters": {"prod": PROD, "other": {"nodegroups": {"general": "node"}}},
}
UNMAPPED, MISSING = "unmapped-node-role", "missing-node-role"
DEPLOYMENT = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}


def node_class(name, version="v1", **spec):
    return KARPENTER.object(name, version, spec=spec)


def aws_auth(*roles):
    """With rows for these roles, and for that of the self-managed group."""
    metadata = {"name": "aws-auth", "namespace": "kube-system"}
    rows = "".join(row(ARN + role) for role in [*roles, "workers"])
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"mapRoles": rows}}


def as_list(objects):
    return {"apiVersion": "v1", "kind": "List", "items": objects}


def with_world(prod=None, **more):
    return WORLD | {"clusters": WORLD["clusters"] | {"prod": PROD | (prod or {})}} | more


# The objects of a file, and what applying them leads to.
FILES = {
    "class-stays": ([node_class("default", role="karpenter")], []),
    "class-gets-a-mapped-role": ([node_class("default", role="workers")], []),
    "class-shares-a-managed-groups-row": ([node_class("default", role="node")], [("shared-node-role", "node")]),
    "class-gets-an-unmapped-role": ([node_class("default", role="spare")], [(UNMAPPED, "spare")]),
    "class-gets-a-missing-role": ([node_class("default", role="typo")], [(MISSING, "typo")]),
    "class-gets-a-mapped-profile": ([node_class("default", instanceProfile="workers")], []),
    "class-gets-an-unmapped-profile": ([node_class("default", instanceProfile="unmapped")], [(UNMAPPED, "spare")]),
    "new-class-has-no-pool": ([node_class("gpu", role="spare")], []),
    "new-class-has-a-pool": ([node_class("gpu", role="spare"), pool("gpu", "gpu")], [(UNMAPPED, "spare")]),
    "pool-comes-first": ([pool("gpu", "gpu"), node_class("gpu", role="spare")], [(UNMAPPED, "spare")]),
    "older-api": (
        [node_class("gpu", "v1beta1", role="spare"), pool("gpu", "gpu", version="v1beta1")],
        [(UNMAPPED, "spare")],
    ),
    "new-pool-wakes-an-idle-class": ([pool("batch", "idle")], [(UNMAPPED, "spare")]),
    "new-pool-shares-a-class": ([pool("batch", "default")], []),
    "last-of-two-versions-counts": ([node_class("default", role="spare"), node_class("default", role="workers")], []),
    "aws-auth-stays": ([aws_auth("node", "karpenter")], []),
    "aws-auth-drops-the-row-of-a-class": ([aws_auth("node")], [(UNMAPPED, "karpenter")]),
    "class-comes-with-its-row": ([node_class("default", role="spare"), aws_auth("node", "spare")], []),
    "pool-leaves-a-class-as-its-row-goes": (
        [node_class("next", role="spare"), pool("default", "next"), aws_auth("node", "spare")],
        [],
    ),
    "mapped-role-has-no-policies": (
        [node_class("default", role="bare"), aws_auth("node", "bare")],
        [("missing-node-permissions", "bare")],
    ),
}
FORMS = {
    "documents": yaml.safe_dump_all,
    "rendered-by-helm": lambda objects: (
        "---\n# Source: empty.yaml\n"
        + "".join(f"---\n# Source: chart.yaml\n{yaml.safe_dump(each)}" for each in objects)
    ),
    "yaml-list": lambda objects: yaml.safe_dump(as_list(objects)),
    "json-list": lambda objects: json.dumps(as_list(objects)),
    "list-among-documents": lambda objects: yaml.safe_dump_all([objects[0], as_list(objects[1:])]),
    "windows": lambda objects: "\ufeff" + yaml.safe_dump_all(objects).replace("\n", "\r\n"),
}


def verdict(aws, objects, *flags, form="documents"):
    report = aws.report("what-if", "manifest", "prod", "-", *flags, stdin=FORMS[form](objects))
    return faults(report), report["status"]


@pytest.mark.parametrize("name", FILES)
def test_live_and_saved_accounts_lead_to_the_same_verdict(aws, tmp_path, name):
    objects, expected = FILES[name]
    aws.load(WORLD)
    assert verdict(aws, objects, "--strict") == (expected, 1 if expected else 0)
    (tmp_path / "snapshot").write_text(aws.run("snapshot").stdout)
    aws.load({})
    assert verdict(aws, objects, "--strict", "--snapshot", tmp_path / "snapshot") == (expected, 1 if expected else 0)
    assert not aws.calls


def test_a_profile_that_a_snapshot_lacks_is_incomplete(aws, tmp_path):
    """A snapshot holds only the profiles that something uses."""
    objects = [node_class("default", instanceProfile="empty")]
    aws.load(WORLD)
    assert verdict(aws, objects) == ([(MISSING, None)], 1)
    (tmp_path / "snapshot").write_text(aws.run("snapshot").stdout)
    assert verdict(aws, objects, "--strict", "--snapshot", tmp_path / "snapshot")[1] == 3
    done = aws.run(
        "what-if", "manifest", "prod", "-", "--snapshot", tmp_path / "snapshot", stdin=json.dumps(objects[0])
    )
    assert "without --snapshot" in " ".join(done.stdout.split())


@pytest.mark.parametrize("form", FORMS)
def test_every_object_is_found_in_any_form_of_file(aws, form):
    aws.load(WORLD)
    objects = [node_class("gpu", role="spare"), DEPLOYMENT, pool("gpu", "gpu"), aws_auth("node")]
    assert verdict(aws, objects, form=form) == ([(UNMAPPED, "karpenter"), (UNMAPPED, "spare")], 1)


@pytest.mark.parametrize(("role", "expected"), [("node", ([], 0)), ("spare", ([(UNMAPPED, "spare")], 1))])
def test_an_auto_mode_class_needs_an_entry(aws, role, expected):
    aws.load({"roles": ROLES, "clusters": {"prod": {"auth_mode": "API", "auto_role": "node"}}})
    assert verdict(aws, [AUTO_MODE.object("own", spec={"role": role}), pool("own", "own", of=AUTO_MODE)]) == expected


def test_json_may_escape_a_character_as_two_halves(aws):
    aws.load(WORLD)
    objects = [node_class("default", role="spare", tags={"team": "🔑"})]
    assert verdict(aws, objects, form="json-list") == ([(UNMAPPED, "spare")], 1)


def test_the_first_class_of_a_cluster_is_judged(aws):
    aws.load(with_world({"node_classes": {}}))
    assert verdict(aws, [node_class("gpu", role="spare"), pool("gpu", "gpu")]) == ([(UNMAPPED, "spare")], 1)


def test_aws_auth_alone_gets_the_findings_of_what_if_aws_auth(aws, tmp_path):
    aws.load(WORLD)
    file = tmp_path / "aws-auth.yaml"
    file.write_text(yaml.safe_dump(aws_auth("node")).replace(f"{ARN}node", ""))
    findings = aws.report("what-if", "manifest", "prod", file)["findings"]
    assert findings and findings == aws.report("what-if", "aws-auth", "prod", file)["findings"]


def test_the_fix_makes_the_file_pass(aws):
    aws.load(with_world({"auth_mode": "API"}))
    text = yaml.safe_dump(node_class("default", role="spare"))
    [finding] = aws.report("what-if", "manifest", "prod", "-", stdin=text)["findings"]
    aws.follow([finding["fix"]])
    assert aws.report("what-if", "manifest", "prod", "-", stdin=text)["status"] == 0


def test_a_fault_that_was_there_before_is_not_said_to_be_added(aws):
    aws.load(with_world({"unmapped": ["karpenter"]}))
    assert verdict(aws, [node_class("default", role="karpenter", tags={"team": "web"})]) == ([], 0)


def test_another_cluster_that_cannot_be_read_does_not_count(aws):
    aws.load(with_world(faults={"kube:*": {"kind": "AccessDenied", "match": "other"}}))
    assert verdict(aws, [node_class("default", role="workers")], "--strict") == ([], 0)


@pytest.mark.parametrize(
    "name", ["class-gets-an-unmapped-role", "new-class-has-a-pool", "new-pool-wakes-an-idle-class"]
)
def test_a_harmful_file_is_never_called_safe_for_want_of_a_read(aws, name):
    objects, _ = FILES[name]
    aws.load(WORLD)
    verdict(aws, objects)
    for call in sorted(set(aws.calls) - {"sts:GetCallerIdentity"}):
        aws.load(with_world(faults={call: "AccessDenied"}))
        assert verdict(aws, objects, "--strict")[1] != 0, call


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment\n---\n",
        yaml.safe_dump(DEPLOYMENT),
        json.dumps(as_list([])),
        yaml.safe_dump(aws_auth("node") | {"metadata": {"name": "settings", "namespace": "kube-system"}}),
        yaml.safe_dump(node_class("default", role="spare") | {"apiVersion": "example.com/v1", "kind": "NodeClass"}),
    ],
    ids=["empty", "comment", "deployment", "empty-list", "another-config-map", "another-api-group"],
)
def test_a_file_with_nothing_to_judge_exits_2(aws, text):
    aws.load(WORLD)
    done = aws.run("what-if", "manifest", "prod", "-", stdin=text)
    assert (done.returncode, done.stdout) == (2, "")
    assert "aws-auth" in done.stderr and "NodeClass" in done.stderr


def test_a_document_that_cannot_be_parsed_is_not_passed_over(aws):
    aws.load(WORLD)
    text = yaml.safe_dump(node_class("default", role="workers")) + "---\nkind: EC2NodeClass\nspec: {role: [spare\n"
    done = aws.run("what-if", "manifest", "prod", "-", stdin=text)
    assert (done.returncode, done.stdout) == (2, "")


def test_a_mistyped_cluster_or_file_exits_2(aws, tmp_path):
    aws.load(WORLD)
    for cluster, file in [("typo", "-"), ("prod", tmp_path / "typo.yaml")]:
        done = aws.run(
            "what-if", "manifest", cluster, file, stdin=yaml.safe_dump(node_class("default", role="workers"))
        )
        assert done.returncode == 2 and "typo" in done.stderr


@pytest.mark.parametrize("output", FORMATS)
def test_nothing_else_in_the_file_is_printed(aws, output):
    aws.load(WORLD)
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "hunter2"}}
    text = json.dumps(as_list([secret, node_class("default", role="spare", userData="hunter2"), aws_auth("")]))
    done = aws.run("what-if", "manifest", "prod", "-", "--format", output, stdin=text)
    assert done.returncode == 1 and "hunter2" not in done.stdout + done.stderr
