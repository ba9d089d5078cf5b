"""A deleted role that the monitor remembers is made again as it was."""

import copy

import pytest

from support import logins
from support.monitor import SWEEP, event
from support.people import EVERYONE, announced, staffed
from support.roles import NODE_POLICIES

READS_A_BUCKET = {"Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::it's/*"}]}
POLICIES = {"team": READS_A_BUCKET, "limit": {"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}}
RULES = {
    "prod-eks-node": "missing-node-role",
    "pool-node": "missing-node-role",
    "control": "broken-cluster-role",
    "cni": "broken-cni-role",
}


def unusual(trust, policies):
    """A role that has everything that a new one would lack."""
    return {
        "trust": trust,
        "path": "/platform/",
        "policies": [*policies, "team"],
        "inline": {"bucket": READS_A_BUCKET},
        "boundary": "limit",
    }


def account(auth_mode="CONFIG_MAP"):
    spec = staffed(*EVERYONE, auth_mode=auth_mode, admin=True, role="control", cni="cni")
    spec["roles"] |= {
        "prod-eks-node": unusual("ec2", NODE_POLICIES),
        "pool-node": unusual("ec2", NODE_POLICIES),
        "control": unusual("eks", ["AmazonEKSClusterPolicy"]),
        "cni": unusual("irsa", ["AmazonEKS_CNI_Policy"]),
    }
    return spec | {"policies": POLICIES}


def definition(role):
    return {
        "path": role["path"],
        "trust": role["trust"]["Statement"],
        "policies": sorted(role["policies"]),
        "inline": {name: document["Statement"] for name, document in role["inline"].items()},
        "boundary": role.get("boundary"),
    }


def delete(aws, monitor, name):
    """Gives the fix that the monitor announces."""
    aws.world.delete_role(name)
    assert ("opened", RULES[name]) in monitor.news(event("iam-delete-role", roleName=name))
    return announced(monitor, RULES[name])["fix"]


@pytest.mark.parametrize(
    ("auth_mode", "names"),
    [("CONFIG_MAP", list(RULES)), ("API", ["prod-eks-node", "pool-node"])],
    ids=["rows", "entries"],
)
def test_the_fix_makes_each_role_again_as_it_was(aws, monitor, auth_mode, names):
    assert monitor.after(account(auth_mode), SWEEP) == []
    world = aws.world
    profiles = copy.deepcopy(world.profiles)
    for name in names:
        was = definition(world.roles[name])
        aws.follow([delete(aws, monitor, name)])
        assert (definition(world.roles[name]), world.profiles) == (was, profiles), name
        news = monitor.news(event("iam-create-role", roleName=name))
        assert ("fixed", RULES[name]) in news and "opened" not in dict(news), name
    assert all(logins.is_node(world, world.clusters["prod"], name) for name in ("prod-eks-node", "pool-node"))
    assert aws.report("audit")["findings"] == []


def test_a_role_that_is_taken_apart_step_by_step_comes_back_whole(aws, monitor):
    """The console and Terraform both empty a role before they delete it, and each step sends an event."""
    monitor.after(account(), SWEEP)
    role = aws.world.roles["pool-node"]
    was = definition(role)
    aws.world.profiles["pool-profile"]["role"] = None
    names = {"roleName": "pool-node", "instanceProfileName": "pool-profile"}
    monitor.news(event("iam-remove-role-from-instance-profile", **names))
    role["policies"].clear()
    monitor.news(event("iam-detach-role-policy", roleName="pool-node"))
    aws.world.delete_role("pool-node")
    assert ("changed", "missing-node-role") in monitor.news(event("iam-delete-role", roleName="pool-node"))

    aws.follow([announced(monitor, "missing-node-role")["fix"]])
    assert definition(aws.world.roles["pool-node"]) == was
    assert aws.world.profiles["pool-profile"]["role"] == "pool-node"


def test_a_policy_that_went_with_the_role_is_named_and_holds_nothing_up(aws, monitor):
    monitor.after(account(), SWEEP)
    was = definition(aws.world.roles["prod-eks-node"])
    del aws.world.policies["team"]
    for role in aws.world.roles.values():
        role["policies"] = [name for name in role["policies"] if name != "team"]

    done = aws.shell("\n".join(delete(aws, monitor, "prod-eks-node")["commands"]))
    assert done.returncode == 0 and f"Not attached: {aws.world.policy_arn('team')}" in done.stderr
    assert definition(aws.world.roles["prod-eks-node"]) == was | {"policies": sorted(NODE_POLICIES)}
    assert aws.report("audit")["findings"] == []
