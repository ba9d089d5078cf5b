"""What commands do to a cluster's access entries, and which of them EKS refuses.

The limits are those of "Create access entries" in the EKS User Guide. Users report the one on groups.
"""

import json
import re
import time

from support.world import ADMIN_POLICY

TYPES = {"STANDARD", "EC2", "EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX", "HYPERPOD_LINUX"}
RESERVED_PREFIXES = ("system:", "eks:", "aws:", "amazon:", "iam:")
SESSION_TEMPLATE = re.compile(r"\{\{SessionName(?:Raw)?\}\}")
PRINCIPAL = re.compile(r"arn:aws:iam::(?P<account>\d{12}):(?P<kind>role|user)(?P<path>/|/.+/)(?P<name>[\w+=,.@-]+)")


def new_entry(entry_type, username=None, groups=(), policies=()):
    return {
        "type": entry_type,
        "username": username,
        "groups": list(groups),
        "policies": list(policies),
        "created": time.time(),
    }


def add_those_that_eks_makes(world, cluster):
    """For a cluster that leaves `CONFIG_MAP` mode."""
    entries = cluster["entries"]
    if "creator" in cluster:
        entries[world.arn(cluster["creator"])] = new_entry("STANDARD", policies=[ADMIN_POLICY])
    for group in cluster["nodegroups"].values():
        entries[world.arn(group["role"])] = new_entry("EC2_LINUX")
    for profile in cluster["fargate_profiles"].values():
        entries[world.arn(profile["role"])] = new_entry("FARGATE_LINUX")


def run(world, cluster, operation, params):
    assert cluster["auth_mode"] != "CONFIG_MAP", "the authentication mode has no access entries"
    entries, principal = cluster["entries"], params["principalArn"]
    username = params.get("username")
    groups = params.get("kubernetesGroups", [])
    if operation == "CreateAccessEntry":
        assert principal not in entries, "a principal can have only one entry"
        entry_type = params.get("type", "STANDARD")
        check_principal(world, principal, entry_type)
        check_identity(entry_type, username, groups)
        entries[principal] = new_entry(entry_type, username, groups)
        return None

    assert principal in entries, f"{principal} has no entry"
    entry = entries[principal]
    match operation:
        case "DescribeAccessEntry":
            pass
        case "ListAssociatedAccessPolicies":
            return json.dumps(entry["policies"])
        case "UpdateAccessEntry":
            check_identity(entry["type"], username, groups)
            entry |= {"username": username, "groups": groups}
        case "DeleteAccessEntry":
            del entries[principal]
        case "AssociateAccessPolicy":
            assert entry["type"] in ("STANDARD", "EC2"), f"an entry of type {entry['type']} takes no policy"
            name = params["policyArn"].split("/")[-1]
            written = "/".join([name, *params["accessScope"].get("namespaces", [])])
            entry["policies"] = sorted([*other_policies(entry, name), written])
        case "DisassociateAccessPolicy":
            others = other_policies(entry, params["policyArn"].split("/")[-1])
            assert others != entry["policies"], "the entry does not have that policy"
            entry["policies"] = others
        case _:
            raise NotImplementedError(f"this file does not know {operation}")


def other_policies(entry, name):
    return [written for written in entry["policies"] if written.split("/")[0] != name]


def check_principal(world, arn, entry_type):
    """A world lists neither IAM users nor other accounts' roles, so those are taken to exist."""
    assert entry_type in TYPES, f"there is no type {entry_type}"
    principal = PRINCIPAL.fullmatch(arn)
    assert principal, "an entry is for an IAM role or an IAM user"
    assert not principal["path"].startswith("/aws-service-role/"), "a service-linked role can have no entry"
    if (principal["account"], principal["kind"]) == (world.account, "role"):
        name = principal["name"]
        assert name in world.roles and arn == world.arn(name), "EKS wants an existing role, with its path"
    else:
        assert entry_type == "STANDARD", "a node's entry is for a role of the cluster's account"


def check_identity(entry_type, username, groups):
    if entry_type != "STANDARD":
        assert username is None and not groups, "a node's entry takes no username and no groups"
    assert not any(group.startswith("system:") for group in groups), "a group cannot start with system:"
    if username is not None:
        assert not username.startswith(RESERVED_PREFIXES), "the username has a reserved prefix"
        before, *after = SESSION_TEMPLATE.split(username)
        assert ":" in before or not after, "the session's name needs a colon before it"
