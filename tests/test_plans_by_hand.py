"""`what-if terraform-plan` on plans written by hand, for providers and accounts that `tests/terraform` does not have."""

import json

import pytest
import yaml

from support import large_inputs, large_plans
from support.manifests import AUTO_MODE, KARPENTER, pool
from support.plans import FORMATS, block, change, faults, plan, referring_to, trust_policy
from support.roles import NODE_POLICIES
from support.world import ACCOUNT, row

ARN = f"arn:aws:iam::{ACCOUNT}:role/"
ROLES = {"node": None, "karpenter": None, "spare": None}
PROD = {"nodegroups": {"general": "node"}, "node_classes": {"default": "karpenter"}}
WORLD = {"roles": ROLES, "clusters": {"prod": PROD}}
INCOMPLETE, UNMAPPED = ("audit-incomplete", None), "unmapped-node-role"
WILL_FAIL = ("change-will-fail", None)
AWS_AUTH = [{"name": "aws-auth", "namespace": "kube-system"}]
WRITERS = ["kubectl_manifest", "kubernetes_manifest"]


def what_if(aws, world, *changes, flags=(), **configuration):
    aws.load(world)
    return aws.report("what-if", "terraform-plan", "-", *flags, stdin=plan(*changes, **configuration))


def verdict(*arguments, **options):
    report = what_if(*arguments, **options)
    return faults(report), report["status"]


def values(writer, manifest):
    """What a resource of that type holds for a Kubernetes object."""
    if manifest is None:
        return None
    if writer == "kubernetes_manifest":
        return {"manifest": manifest, "object": manifest}
    names = {"api_version": manifest["apiVersion"], "kind": manifest["kind"], "name": manifest["metadata"]["name"]}
    return names | {"yaml_body": yaml.safe_dump(manifest)}


def written(writer, name, before=None, after=None):
    return change(f"{writer}.{name}", values(writer, before), values(writer, after))


def node_class(name, **spec):
    return KARPENTER.object(name, spec=spec)


def role_deleted(name):
    return change(f"aws_iam_role.{name}", before={"name": name, "arn": ARN + name})


# Node classes.


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("role", "expected"),
    [("node", ([], 0)), ("spare", ([(UNMAPPED, "spare")], 1)), ("typo", ([("missing-node-role", "typo")], 1))],
)
def test_a_class_in_use_is_judged_by_its_new_role(aws, writer, role, expected):
    update = written(writer, "class", node_class("default", role="karpenter"), node_class("default", role=role))
    assert verdict(aws, WORLD, update) == expected


@pytest.mark.parametrize("writer", WRITERS)
def test_a_new_class_counts_once_a_pool_refers_to_it(aws, writer):
    new_class = written(writer, "class", after=node_class("gpu", role="spare"))
    new_pool = written(writer, "pool", after=pool("gpu", "gpu"))
    assert verdict(aws, WORLD, new_class) == ([], 0)
    assert verdict(aws, WORLD, new_class, new_pool) == ([(UNMAPPED, "spare")], 1)
    assert verdict(aws, WORLD, new_pool, new_class) == ([(UNMAPPED, "spare")], 1)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("entry_type", "expected"), [("EC2_LINUX", []), ("STANDARD", [("wrong-node-identity", "new")])]
)
def test_a_class_may_come_with_its_role_and_its_entry(aws, writer, entry_type, expected):
    policies = [f"arn:aws:iam::aws:policy/{name}" for name in NODE_POLICIES]
    role = {"name": "new", "path": "/", "assume_role_policy": trust_policy("ec2"), "managed_policy_arns": policies}
    report = what_if(
        aws,
        WORLD,
        change("aws_iam_role.new", after=role, unknown=["arn", "id"]),
        change(
            "aws_eks_access_entry.new", after={"cluster_name": "prod", "type": entry_type}, unknown=["principal_arn"]
        ),
        written(writer, "class", after=node_class("gpu", role="new")),
        written(writer, "pool", after=pool("gpu", "gpu")),
        resources=[
            block("aws_iam_role.new"),
            block("aws_eks_access_entry.new", principal_arn=referring_to("aws_iam_role.new.arn")),
        ],
    )
    assert (faults(report), report["change"]["not_judged"]) == (expected, [])


@pytest.mark.parametrize("writer", WRITERS)
def test_a_role_may_go_with_its_class_but_not_before_it(aws, writer):
    world = {"roles": ROLES, "clusters": {"prod": PROD | {"auth_mode": "API"}}}
    entry = change("aws_eks_access_entry.it", before={"cluster_name": "prod", "principal_arn": f"{ARN}karpenter"})
    its_class = written(writer, "class", before=node_class("default", role="karpenter"))
    its_pool = written(writer, "pool", before=pool("default", "default"))
    assert verdict(aws, world, role_deleted("karpenter"), entry) == ([("missing-node-role", "karpenter")], 1)
    assert verdict(aws, world, role_deleted("karpenter"), entry, its_class, its_pool) == ([], 0)


def test_an_auto_mode_class_needs_an_entry_of_its_own(aws):
    world = {"roles": ROLES, "clusters": {"prod": {"auth_mode": "API", "auto_role": "node"}}}
    new_class = written("kubernetes_manifest", "class", after=AUTO_MODE.object("own", spec={"role": "spare"}))
    new_pool = written("kubernetes_manifest", "pool", after=pool("own", "own", of=AUTO_MODE))
    assert verdict(aws, world, new_class, new_pool) == ([(UNMAPPED, "spare")], 1)


def test_a_class_whose_text_is_unknown_until_apply_is_incomplete(aws):
    before = values("kubectl_manifest", node_class("default", role="karpenter"))
    after = {key: value for key, value in before.items() if key != "yaml_body"}
    report = what_if(aws, WORLD, change("kubectl_manifest.class", before, after, unknown=["yaml_body"]))
    assert (faults(report), report["status"]) == ([INCOMPLETE], 3)
    assert "kubectl_manifest.class" in json.dumps(report["findings"])


def test_among_several_clusters_a_class_needs_to_be_told_its_own(aws):
    world = {"roles": ROLES, "clusters": {"prod": PROD, "other": PROD}}
    before, after = node_class("default", role="karpenter"), node_class("default", role="spare")
    update = written("kubectl_manifest", "class", before, after)
    aws.load(world)
    done = aws.run("what-if", "terraform-plan", "-", stdin=plan(update))
    assert done.returncode == 2 and "--cluster" in done.stderr and "kubectl_manifest.class" in done.stderr
    [finding] = what_if(aws, world, update, flags=["--cluster", "other"])["findings"]
    assert (finding["rule"], finding["cluster"]) == (UNMAPPED, "other")


@pytest.mark.parametrize("writer", WRITERS)
def test_another_kind_of_object_passes(aws, writer):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "apps"}}
    assert verdict(aws, WORLD, written(writer, "apps", after=namespace)) == ([], 0)


# Helm.


def release(name, *files, **more):
    return {"name": name, "chart": name, "values": list(files)} | more


def test_a_release_that_changes_is_listed_as_not_judged(aws):
    changes = [
        change("module.addons.helm_release.karpenter", after=release("karpenter", "replicas: 2")),
        change("helm_release.dns", release("dns", "replicas: 1"), release("dns", "replicas: 2")),
        change("helm_release.same", release("same"), release("same")),
    ]
    report = what_if(aws, WORLD, *changes)
    assert sorted(report["change"]["not_judged"]) == ["helm_release.dns", "module.addons.helm_release.karpenter"]
    assert (faults(report), report["status"]) == ([], 0)
    text = aws.run("what-if", "terraform-plan", "-", stdin=plan(*changes)).stdout
    assert "2 resources" in " ".join(text.split())


@pytest.mark.parametrize(
    "after",
    [
        release("aws-auth"),
        release("cluster", "auth:\n  mapRoles: []"),
        release("raw", "resources:\n- kind: ConfigMap\n  metadata: {name: aws-auth}"),
        release("cluster", set=[{"name": "mapRoles[0].rolearn", "value": f"{ARN}node"}]),
    ],
    ids=["name", "key", "value", "set"],
)
def test_a_release_that_may_write_aws_auth_is_incomplete(aws, after):
    report = what_if(aws, WORLD, change("helm_release.it", after=after))
    assert (faults(report), report["status"]) == ([INCOMPLETE], 3)
    assert "helm_release.it" in json.dumps(report["findings"])


def test_so_is_its_removal_but_not_a_release_that_stays_as_it_is(aws):
    auth = release("cluster", "mapRoles: []")
    assert verdict(aws, WORLD, change("helm_release.it", before=auth)) == ([INCOMPLETE], 3)
    assert verdict(aws, WORLD, change("helm_release.it", auth, auth)) == ([], 0)


@pytest.mark.parametrize("output", FORMATS)
def test_the_values_of_releases_and_classes_are_never_printed(aws, output):
    secret_class = node_class("default", role="spare", userData="hunter2")
    text = plan(
        change("helm_release.it", after=release("cluster", "mapRoles: []\npassword: hunter2")),
        written("kubectl_manifest", "class", node_class("default", role="karpenter"), secret_class),
        change("kubectl_manifest.broken", after={"yaml_body": "kind: EC2NodeClass\nspec: [hunter2: {"}),
    )
    aws.load(WORLD)
    done = aws.run("what-if", "terraform-plan", "-", "--format", output, stdin=text)
    assert done.returncode == 1 and "hunter2" not in done.stdout + done.stderr


# `kubernetes_config_map_v1_data`.


def test_data_alone_does_not_create_an_aws_auth_that_is_absent(aws):
    """The entry's nodes move to a row, which can only work if the ConfigMap is there to hold it."""
    entry = change("aws_eks_access_entry.it", before={"cluster_name": "prod", "principal_arn": f"{ARN}node"})
    rows = {"metadata": AWS_AUTH, "data": {"mapRoles": row(f"{ARN}node")}}
    data, whole = change("kubernetes_config_map_v1_data.it", after=rows), change("kubernetes_config_map.it", after=rows)
    absent = {"roles": ROLES, "clusters": {"prod": {"nodegroups": {"general": "node"}, "kube": "missing"}}}
    empty = {"roles": ROLES, "clusters": {"prod": {"nodegroups": {"general": "node"}, "aws_auth": {}}}}

    assert verdict(aws, absent, entry, data) == ([WILL_FAIL, (UNMAPPED, "node")], 1)
    assert verdict(aws, empty, entry, data) == ([], 0)
    assert verdict(aws, absent, entry, whole, data) == ([], 0)


def test_data_does_not_keep_an_aws_auth_that_the_plan_destroys(aws):
    world = {"roles": ROLES, "clusters": {"prod": {"auth_mode": "CONFIG_MAP", "nodegroups": {"general": "node"}}}}
    rows = {"metadata": AWS_AUTH, "data": {"mapRoles": row(f"{ARN}node")}}
    whole, data = (
        change("kubernetes_config_map.it", before=rows),
        change("kubernetes_config_map_v1_data.it", after=rows),
    )
    assert verdict(aws, world, whole, data) == ([WILL_FAIL, (UNMAPPED, "node")], 1)


# What would stop the apply. The provider refuses a long name before it plans.


@pytest.mark.parametrize(("length", "rules"), [(64, []), (65, ["change-will-fail"])])
def test_a_role_name_may_have_64_characters(aws, length, rules):
    role = {"name": "r" * length, "path": "/", "assume_role_policy": trust_policy("lambda")}
    report = what_if(aws, WORLD, change("aws_iam_role.long", after=role, unknown=["arn"]))
    assert [rule for rule, _ in faults(report)] == rules


# Failed reads.

TWO_CLUSTERS = {
    "prod": {"nodegroups": {"general": "node"}},
    "other": {"auth_mode": "CONFIG_MAP", "nodegroups": {"general": "karpenter"}},
}
NEW_GROUP = {"node_group_name": "more", "node_role_arn": f"{ARN}spare", "scaling_config": [{"desired_size": 1}]}
GROUP_IN_PROD = change("aws_eks_node_group.more", after=NEW_GROUP | {"cluster_name": "prod"})
QUEUE = change("aws_sqs_queue.jobs", after={"name": "jobs"})


def refusing(call, match="other"):
    return {"roles": ROLES, "clusters": TWO_CLUSTERS, "faults": {call: {"kind": "AccessDenied", "match": match}}}


@pytest.mark.parametrize("call", ["kube:*", "eks:DescribeCluster", "eks:ListNodegroups", "eks:DescribeNodegroup"])
@pytest.mark.parametrize("planned", [GROUP_IN_PROD, QUEUE], ids=["group", "queue"])
def test_a_failed_read_of_a_cluster_that_the_plan_does_not_touch_does_not_count(aws, call, planned):
    assert verdict(aws, refusing(call), planned, flags=["--strict"]) == ([], 0)
    assert INCOMPLETE in faults(aws.report("audit"))


@pytest.mark.parametrize("call", ["eks:DescribeCluster", "eks:ListAccessEntries", "eks:ListNodegroups"])
def test_a_failed_read_that_could_hide_an_effect_counts(aws, call):
    entry = change("aws_eks_access_entry.it", before={"cluster_name": "prod", "principal_arn": f"{ARN}node"})
    world = refusing(call, match="prod")
    world["clusters"] = {"prod": {"auth_mode": "API", "nodegroups": {"general": "node"}}}
    assert verdict(aws, world, entry)[1] in (1, 3)


def test_deleting_a_role_touches_a_cluster_whose_sources_cannot_be_listed(aws):
    assert verdict(aws, refusing("eks:ListNodegroups"), role_deleted("spare")) == ([INCOMPLETE], 3)
    assert verdict(aws, refusing("kube:GetAwsAuth"), role_deleted("spare")) == ([], 0)


def test_a_fault_that_was_there_before_is_not_said_to_be_added(aws):
    world = {"roles": ROLES | {"node": "lambda"}, "clusters": {"prod": PROD | {"unmapped": ["karpenter"]}}}
    assert verdict(aws, world, GROUP_IN_PROD) == ([], 0)
    assert {("wrong-trust-policy", "node"), (UNMAPPED, "karpenter")} <= set(faults(aws.report("audit")))


# The benchmark must measure the whole work, and not a refusal to do it.


@pytest.mark.parametrize(
    "make", [large_inputs.resources_in_many_modules_of_a_plan, large_inputs.resources_in_instances_of_one_module]
)
def test_every_reference_in_the_benchmarks_plans_is_followed(aws, tmp_path, make):
    teams = 2 * large_plans.FAULTY_EVERY
    report = aws.report(*large_inputs.write_files(make(teams * large_plans.TEAM_SIZE), tmp_path))
    assert [rule for rule, _ in faults(report)] == ["wrong-trust-policy"] * 2
