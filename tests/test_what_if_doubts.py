"""Breaking changes that a what-if could overlook: behind a failed read, or behind a value that it cannot see."""

import json

import pytest

from support import resources
from support.cases import load, write_files
from support.change_sets import Stack
from support.plans import change, plan
from support.resources import account, export, judge, launch_template, ref, role, scaling_group, template
from support.world import ACCOUNT

CASES = load("what-if")
LISTINGS = ["eks:ListClusters", "eks:DescribeCluster", "eks:ListNodegroups", "eks:DescribeNodegroup"]
PROD = {"roles": {"node": None}, "clusters": {"prod": {"nodegroups": {"general": "node"}}}}


def denying(world, *calls):
    return world | {"faults": dict.fromkeys(calls, "AccessDenied")}


def what_if(aws, world, *changes):
    aws.load(world)
    return aws.report("what-if", "terraform-plan", "-", stdin=plan(*changes))


@pytest.mark.parametrize(
    ("name", "call"),
    [
        *(("plan-deletes-the-oidc-provider", call) for call in LISTINGS),
        *(("plan-changes-the-cni-roles-trust", call) for call in LISTINGS),
        ("delete-role-of-the-last-administrator", "eks:ListAccessEntries"),
        ("delete-role-of-the-last-administrator", "eks:ListAssociatedAccessPolicies"),
    ],
)
def test_a_breaking_change_does_not_pass_when_a_read_fails(aws, name, call, tmp_path, monkeypatch):
    case = CASES[name]
    write_files(case, tmp_path)
    monkeypatch.chdir(tmp_path)
    aws.load(denying(case["world"], call))
    assert aws.report("what-if", *case["change"])["status"] in (1, 3)


@pytest.mark.parametrize("call", ["iam:GetRole", "iam:ListAttachedRolePolicies", "eks:ListNodegroups"])
def test_a_policy_that_was_not_read_may_be_a_node_roles(aws, call):
    arn = f"arn:aws:iam::{ACCOUNT}:policy/pulls"
    old, new = ({"arn": arn, "policy": json.dumps(resources.policy(action))} for action in ("ecr:*", "s3:*"))
    world = denying(PROD, "iam:GetAccountAuthorizationDetails", call)
    assert what_if(aws, world, change("aws_iam_policy.pulls", old, new))["status"] == 3


def test_a_launch_template_that_no_group_uses_touches_no_cluster(aws):
    deletion = change("aws_launch_template.bastion", before={"id": "lt-1", "name": "bastion"})
    assert what_if(aws, denying(PROD, "eks:ListNodegroups"), deletion)["status"] == 0
    assert what_if(aws, denying(PROD, "autoscaling:DescribeAutoScalingGroups"), deletion)["status"] == 3


@pytest.mark.parametrize(("version", "status"), [("$Default", 1), ("$Latest", 0)])
def test_a_new_default_version_reaches_the_groups_that_follow_it(aws, version, status):
    world = PROD | {"asgs": {"pool": {"cluster": "prod", "role": "node", "version": version}}}
    old = {"name": "pool/", "default_version": 1, "latest_version": 2, "iam_instance_profile": [{"name": "typo"}]}
    promotion = change("aws_launch_template.pool", old, old | {"default_version": 2})
    assert what_if(aws, world, promotion)["status"] == status


@pytest.mark.parametrize("text", ["node", f"arn:aws:iam::{ACCOUNT}:instance-profile/node"])
def test_a_group_whose_role_is_no_roles_arn_does_not_pass(aws, text):
    group = {"cluster_name": "prod", "node_group_name": "more", "node_role_arn": text}
    assert what_if(aws, PROD, change("aws_eks_node_group.more", after=group))["status"] == 3


@pytest.mark.parametrize(("values", "status"), [("nodeSelector: {node-class: general}", 0), ("kind: EC2NodeClass", 3)])
def test_a_chart_must_be_a_node_class_and_not_just_mention_one(aws, values, status):
    report = what_if(aws, PROD, change("helm_release.web", after={"chart": "web", "values": [values]}))
    assert (report["status"], report["change"]["not_judged"]) == (status, ["helm_release.web"])


def pool(version, profile, **group):
    scaling = scaling_group(version)
    scaling["Properties"] |= group
    return template({"Template": launch_template(Name=profile), "Group": scaling})


def with_pool(size=2, **prod):
    group = {"cluster": "prod", "role": "pool", "size": size}
    return account(roles={"pool": None}, asgs={"pool-Group": group}, prod=prod)


@pytest.mark.parametrize(("version", "status"), [("1", 0), ("2", 3), (None, 1)], ids=["stays", "fixed", "latest"])
def test_a_group_gets_a_templates_new_profile_only_with_its_version(aws, version, status):
    stack = Stack("pool", pool("1", "pool"), pool(version, "typo", MaxSize=9))
    assert judge(aws, with_pool(), stack)["status"] == status


def test_a_higher_minimum_starts_the_nodes_of_an_unmapped_group(aws):
    stack = Stack("pool", pool(None, "pool", MinSize=0), pool(None, "pool", MinSize=3))
    resources.assert_finds(judge(aws, with_pool(size=0, unmapped=["pool"]), stack), ("unmapped-node-role", "pool"))


@pytest.mark.parametrize(("value", "status"), [("system", 1), ("no-such-role", 0)])
def test_an_export_may_be_the_name_of_a_role_from_elsewhere(aws, value, status):
    logs = {"Logs": resources.resource("AWS::Logs::LogGroup")}
    stack = Stack("iam", template(logs, Outputs={"Node": export("node-role", value)}), template(logs))
    assert judge(aws, account(stacks={"pool": {"imports": ["node-role"]}}), stack)["status"] == status


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_a_parameter_is_not_printed_as_the_subject_of_a_finding(aws, form):
    new = template({"Role": role(policies=[ref("Policy")])}, Parameters={"Policy": {"Type": "String"}})
    secret = {"Policy": f"arn:aws:iam::{ACCOUNT}:policy/hunter2"}
    stack = Stack("iam", template({"Role": role()}), new, new_parameters=secret)
    aws.load(stack.add_to(account(groups={"general": "iam-Role"})))
    done = aws.run(*resources.command(stack), "--format", form)
    assert done.returncode == 3 and "hunter2" not in done.stdout + done.stderr


def test_a_group_that_leaves_a_fixed_version_gets_the_profile_that_its_template_has_already(aws):
    # The fake takes the latest version for the first, so from that one nothing would change.
    stack = Stack("pool", pool("7", "typo"), pool(None, "typo"))
    assert resources.rules(judge(aws, with_pool(), stack)) == {"missing-node-role"}
