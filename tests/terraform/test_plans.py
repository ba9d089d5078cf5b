"""`what-if terraform-plan` on plans that real Terraform writes against state that it has applied."""

import copy
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support import processes
from support.world import ACCOUNT, ADMIN_POLICY, REGION, row

# What `account` holds once it is applied, beside a second cluster that the plan must not be mistaken for.
WORLD = {
    "roles": {
        "node": {"policies": ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly"]},
        "workers": None,
        "irsa": "irsa",
        "pods": "pod_identity",
        "other-control": "eks",
        "ana": "none",
        "bo": "none",
    },
    "clusters": {
        "prod": {
            "cni": {"role": "pods", "via": "pod_identity", "annotation": "${arn:irsa}"},
            "nodegroups": {"general": "node"},
            "access_entries": {"node": None, "ana": {"type": "STANDARD", "policies": [ADMIN_POLICY]}, "bo": "STANDARD"},
            "aws_auth": {"mapRoles": row("${arn:workers}")},
        },
        "other": {"role": "other-control"},
    },
    "asgs": {"own": {"cluster": "prod", "role": "workers"}},
}
UNMAPPED, BLANK, UNKNOWN = "unmapped-node-role", ("blank-role-arn", None), ("audit-incomplete", None)
CNI, NO_ASSOCIATION = "broken-cni-role", "-var=association=false"
PLANS = {
    "nothing": ([], []),
    "blank-rolearn": (["-var=rendered=blank"], [(UNMAPPED, "workers"), BLANK]),
    "blank-rolearn-in-the-whole-map": (["-var=rendered=blank", "-var=writer=whole"], [(UNMAPPED, "workers"), BLANK]),
    "another-resource-takes-over": (["-var=writer=whole"], []),
    "aws-auth-is-dropped": (["-var=writer=none"], [(UNMAPPED, "workers")]),
    "unknown-until-apply": (["-var=rendered=unknown"], [UNKNOWN]),
    "api-mode": (["-var=mode=API"], [(UNMAPPED, "workers")]),
    "entry-is-dropped": (["-var=entry="], [(UNMAPPED, "node")]),
    "entry-goes-with-its-group": (["-var=entry=", "-var=groups=[]"], []),
    "entry-changes-type": (["-var=entry=STANDARD"], [("wrong-node-identity", "node")]),
    "group-is-added": (['-var=groups=["general", "more"]'], []),
    "pull-policy-is-swapped": (["-var=pull_policy=AmazonEC2ContainerRegistryPullOnly"], []),
    "pull-policy-is-dropped": (["-var=pull_policy="], [("missing-node-permissions", "node")]),
    "trust-changes": (["-var=trusts=lambda"], [("wrong-trust-policy", "node"), ("wrong-trust-policy", "workers")]),
    "role-is-replaced": (
        ['-replace=aws_iam_role.this["node"]'],
        # The profile that EKS made for the group is left empty. The new role has no policies, so its nodes could not
        # fetch the CNI's credentials either.
        [
            ("missing-node-role", "node"),
            ("stale-access-entry", "node"),
            (CNI, "pods"),
            ("missing-node-permissions", "node"),
        ],
    ),
    "profile-is-destroyed": (["-destroy", "-target=aws_iam_instance_profile.workers"], [("missing-node-role", None)]),
    "cluster-policy-is-dropped": (["-var=cluster_policy=false"], [("broken-cluster-role", "cluster-role")]),
    "cni-falls-back-on-irsa": ([NO_ASSOCIATION], []),
    "cni-falls-back-on-the-node-role": ([NO_ASSOCIATION, "-var=addon_role="], [(CNI, "node")]),
    "addon-gets-a-role-that-distrusts-it": ([NO_ASSOCIATION, "-var=addon_role=pods"], [(CNI, "pods")]),
    "provider-gets-another-audience": ([NO_ASSOCIATION, "-var=audience=vault"], [(CNI, "irsa")]),
    "everything-is-destroyed": (["-destroy"], []),
}
# Ways in which ana stops being an administrator, each with what `change.access` calls it.
DEMOTIONS = {
    "entry-is-dropped": (['-var=people=["bo"]', "-var=administrators=[]"], "lost"),
    "association-is-dropped": (["-var=administrators=[]"], "changed"),
    "association-is-narrowed": (['-var=namespaces=["apps"]'], "changed"),
}


@pytest.fixture(scope="module")
def applied(terraform, tmp_path_factory):
    shutil.copytree(Path(__file__).with_name("account"), terraform.folder, dirs_exist_ok=True)
    folder = tmp_path_factory.mktemp("cluster")
    with processes.api_server(folder, lambda _: None) as (_, kubeconfig):
        create = [
            "kubectl",
            "--kubeconfig",
            kubeconfig,
            "--cache-dir",
            folder,
            "-n",
            "kube-system",
            "create",
            "configmap",
            "aws-auth",
        ]
        subprocess.run(create, check=True, env=terraform.env, capture_output=True)
        terraform.variables(kubeconfig=str(kubeconfig))
        terraform.init()
        terraform.first_plan = terraform.plan("-var=rendered=blank").read_text()
        terraform("apply", "-auto-approve", "-input=false")
        yield terraform


@pytest.mark.parametrize("name", PLANS)
def test_plan(aws, applied, name):
    flags, expected = PLANS[name]
    plan = applied.plan(*flags)
    aws.load(WORLD)
    report = aws.report("what-if", "terraform-plan", plan)
    assert [(finding["rule"], finding["role"]) for finding in report["findings"]] == expected
    assert report["unchecked"] == []
    assert "hunter2" in plan.read_text() and "hunter2" not in json.dumps(report)


def test_a_cni_role_that_trusts_a_planned_issuer_is_unchecked_and_raises_no_alarm(aws, applied):
    plan = applied.plan("-var=second_cluster=true")
    aws.load(WORLD)
    report = aws.report("what-if", "terraform-plan", plan)
    assert (report["status"], report["findings"]) == (0, [])
    unchecked = [(item["cluster"], item["check"]) for item in report["unchecked"]]
    assert unchecked == [("second", "cni")]


def test_a_blank_rolearn_is_caught_before_the_cluster_exists(aws, applied):
    report = aws.report("what-if", "terraform-plan", "-", stdin=applied.first_plan)
    assert "blank-role-arn" in {finding["rule"] for finding in report["findings"]} and report["status"] == 1


def what_if_with_administrators(aws, plan, has_another):
    """The other administrator is an IAM user that Terraform does not manage."""
    world = copy.deepcopy(WORLD)
    world["clusters"]["prod"]["admin"] = has_another
    aws.load(world)
    return aws.report("what-if", "terraform-plan", plan)


def change_of_administrator(aws, role, change):
    place = {"account": ACCOUNT, "region": REGION, "cluster": "prod"}
    return place | {"arn": aws.world.arn(role), "change": change, "administrator": True}


@pytest.mark.parametrize("name", DEMOTIONS)
def test_a_plan_may_offboard_one_of_two_administrators_but_not_the_last(aws, applied, name):
    flags, change = DEMOTIONS[name]
    plan = applied.plan(*flags)

    one_of_two = what_if_with_administrators(aws, plan, has_another=True)
    assert (one_of_two["status"], one_of_two["findings"]) == (0, [])
    assert one_of_two["change"]["access"] == [change_of_administrator(aws, "ana", change)]

    last = what_if_with_administrators(aws, plan, has_another=False)
    [finding] = last["findings"]
    assert (last["status"], finding["rule"], finding["severity"]) == (1, "no-administrator", "high")
    assert "role/ana" in json.dumps(finding)
    assert last["change"]["access"] == [change_of_administrator(aws, "ana", change)]


def test_the_last_administrator_may_hand_over_in_one_plan(aws, applied):
    plan = applied.plan('-var=people=["bo"]', '-var=administrators=["bo"]')
    report = what_if_with_administrators(aws, plan, has_another=False)
    assert (report["status"], report["findings"]) == (0, [])
    assert report["change"]["access"] == [
        change_of_administrator(aws, "ana", "lost"),
        change_of_administrator(aws, "bo", "changed"),
    ]


def test_the_last_administrator_may_be_replaced_by_itself(aws, applied):
    entry, association = 'aws_eks_access_entry.person["ana"]', 'aws_eks_access_policy_association.administrator["ana"]'
    plan = applied.plan(f"-replace={entry}", f"-replace={association}")
    report = what_if_with_administrators(aws, plan, has_another=False)
    assert (report["status"], report["findings"], report["change"]["access"]) == (0, [], [])
