"""Whom a World's cluster lets in, and as what. It is written apart from the auditor, so that it can judge a fix."""

from typing import NamedTuple

import yaml

from support.world import ADMIN_POLICY, moment


class Login(NamedTuple):
    username: str | None
    groups: list[str]
    policies: list[str]


def login(world, cluster, who):
    """`who` is a role's name or any principal's ARN. None stands for 401."""
    arn = world.arn(who)
    if who not in world.roles and not who.startswith("arn:"):
        return None
    if entry := live_entry(world, cluster, who):
        groups = entry["groups"] if entry["type"] == "STANDARD" else ["system:nodes"]
        return Login(entry["username"], groups, entry["policies"])
    if cluster["auth_mode"] == "API":
        return None
    # The authenticator drops the path of a role, and keeps that of a user.
    matched = world.flat_arn(who) if who in world.roles else arn
    for row in reversed(rows(cluster)):
        if row["arn"].lower() == matched.lower():
            return Login(row["username"], row["groups"], [])
    return None


def live_entry(world, cluster, who):
    """An entry is tied to the role that had the ARN when the entry was made."""
    entry = cluster["entries"].get(world.arn(who))
    if not entry or cluster["auth_mode"] == "CONFIG_MAP":
        return None
    is_stale = who in world.roles and world.roles[who]["created"] > moment(entry["created"])
    return None if is_stale else entry


def is_administrator(world, cluster, who):
    found = login(world, cluster, who)
    return found is not None and ("system:masters" in found.groups or ADMIN_POLICY in found.policies)


def is_node(world, cluster, who):
    found = login(world, cluster, who)
    return found is not None and "system:nodes" in found.groups


def rows(cluster):
    """The ARN, the username and the groups of each row. Those of `mapRoles` come last, since they win."""
    found = []
    for key, field in (("mapUsers", "userarn"), ("mapRoles", "rolearn")):
        try:
            parsed = yaml.safe_load((cluster["aws_auth"] or {}).get(key, ""))
        except yaml.YAMLError:
            continue
        for row in parsed if isinstance(parsed, list) else []:
            groups = row["groups"] if isinstance(row.get("groups"), list) else []
            found.append({"arn": row.get(field) or "", "username": row.get("username"), "groups": groups})
    return found
