"""What a World grants to whom, so that a test can tell what a fix has handed out."""

from typing import NamedTuple

from .logins import rows
from .roles import AUTO_MODE_POLICIES
from .world import ADMIN_POLICY, World

NODE_SERVICES = {f"{service}.amazonaws.com" for service in ("ec2", "eks-fargate-pods", "ssm", "rolesanywhere")}
# All that any kind of node needs, by the kind of grant.
FOR_NODES = {
    "trust": NODE_SERVICES,
    "policy": {
        "AmazonEKSWorkerNodePolicy",
        "AmazonEKSWorkerNodeMinimalPolicy",
        "AmazonEC2ContainerRegistryPullOnly",
    },
    "group": {"system:bootstrappers", "system:nodes", "system:node-proxier", "eks:kube-proxy-windows"},
    "entry": {"EC2", "EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX"},
    "access policy": {"AmazonEKSAutoNodePolicy"},
}
# The second name for IPv6 is for a role that has another policy under the first.
CNI_POLICIES = {"ipv4": ["AmazonEKS_CNI_Policy"], "ipv6": ["vpc-cni-ipv6", "vpc-cni-ipv6-2"]}
IDENTITY_CENTER_PATH = "/aws-reserved/sso.amazonaws.com/"
# Rights, each as its kind and its name.
AN_ENTRY, FULL_POLICY, MASTERS = ("entry", "STANDARD"), ("access policy", ADMIN_POLICY), ("group", "system:masters")


class Grant(NamedTuple):
    role: str
    kind: str
    what: str
    cluster: str | None = None

    def is_for_nodes(self) -> bool:
        return self.what in FOR_NODES[self.kind]


def granted(world: World) -> set[Grant]:
    """All that is in force, or would be if the authentication mode read it."""
    grants = set()
    for name, role in world.roles.items():
        grants |= {Grant(name, "policy", policy) for policy in [*role["policies"], *role["inline"]]}
        grants |= {Grant(name, "trust", principal) for principal in trusted(role)}
    for key, cluster in world.clusters.items():
        for principal, entry in cluster["entries"].items():
            name = principal.split("/")[-1]
            grants.add(Grant(name, "entry", entry["type"], key))
            grants |= {Grant(name, "group", group, key) for group in entry["groups"]}
            grants |= {Grant(name, "access policy", policy, key) for policy in entry["policies"]}
        last_rows = {row["arn"].lower(): row["groups"] for row in rows(cluster)}
        for name in world.roles:
            groups = last_rows.get(world.flat_arn(name).lower(), [])
            grants |= {Grant(name, "group", group, key) for group in groups}
    return grants


def meant(world: World) -> set[Grant]:
    """The groups of every row that names a role in any way, even if the row is overridden or cannot match."""
    return {
        Grant(name, "group", group, key)
        for key, cluster in world.clusters.items()
        for row in rows(cluster)
        for name in world.roles.keys() & row["arn"].strip().split("/")
        for group in row["groups"]
    }


def for_people(world: World, finding: dict) -> set[Grant]:
    """What the fix of this finding is there to hand out. For most rules that is nothing."""
    key = finding.get("cluster")
    name = finding.get("role") or last_part(finding["subject"])
    match finding["rule"]:
        case "shadowed-mapping":
            return handed_to(name, key, listed_rights(world.clusters[key], name))
        case "dangling-mapping" if heir := successor(world, name):
            return handed_to(heir, key, listed_rights(world.clusters[key], name))
        case "no-administrator":
            return for_an_administrator(world, key)
    return set()


def for_an_administrator(world: World, key: str) -> set[Grant]:
    """The rights of those who are listed with full ones or, if there are none, full ones for the caller."""
    cluster = world.clusters[key]
    grants = set()
    for name in map(last_part, [*cluster["entries"], *(row["arn"] for row in rows(cluster))]):
        rights = listed_rights(cluster, name)
        heir = name if name in world.roles else successor(world, name)
        if heir and FULL_POLICY in rights and not trusted(world.roles[heir]) & NODE_SERVICES:
            grants |= handed_to(heir, key, rights)
    return grants or handed_to(last_part(world.caller), key, {FULL_POLICY})


def listed_rights(cluster: dict, name: str) -> set[tuple[str, str]]:
    """What the rows and entries for a name give. An entry's form of `system:masters` is the admin policy."""
    rights = {("group", group) for row in rows(cluster) if last_part(row["arn"]) == name for group in row["groups"]}
    for principal, entry in cluster["entries"].items():
        if last_part(principal) == name:
            rights |= {("group", group) for group in entry["groups"]}
            rights |= {("access policy", policy) for policy in entry["policies"]}
    return rights | {FULL_POLICY} if MASTERS in rights else rights


def handed_to(name: str, key: str, rights: set[tuple[str, str]]) -> set[Grant]:
    return {Grant(name, kind, what, key) for kind, what in rights | {AN_ENTRY}}


def successor(world: World, deleted: str) -> str | None:
    """The role that Identity Center has made for the same permission set."""
    for name, role in world.roles.items():
        if role["path"].startswith(IDENTITY_CENTER_PATH) and name.rpartition("_")[0] == deleted.rpartition("_")[0]:
            return name
    return None


def last_part(arn: str) -> str:
    return arn.split("/")[-1]


def for_the_chain(world: World, coverage: list[dict]) -> set[Grant]:
    """All that each cluster's own role needs, and the role that its CNI runs under. `coverage` is a report's."""
    grants = set()
    for cluster in world.clusters.values():
        own_role = cluster["role"].split("/")[-1]
        policies = ["AmazonEKSClusterPolicy", "AmazonEKSVPCResourceController"]
        if cluster["auto_mode"]:
            policies += AUTO_MODE_POLICIES
        grants |= {Grant(own_role, "policy", policy) for policy in policies}
        grants.add(Grant(own_role, "trust", "eks.amazonaws.com"))
        if cluster["cni"]:
            node_roles = {source["role"] for source in coverage if source["cluster"] == cluster["name"]}
            grants |= for_the_cni(world, cluster, node_roles)
    return grants


def for_the_cni(world: World, cluster: dict, node_roles: set[str]) -> set[Grant]:
    cni = cluster["cni"]
    policies = CNI_POLICIES[cluster["ip_family"]]
    if cni["association"]:
        arn, principal = cni["association"]["role_arn"], "pods.eks.amazonaws.com"
    elif cni["annotation"]:
        arn, principal = cni["annotation"], world.provider_arn(cluster)
    else:
        return {Grant(role, "policy", policy) for role in node_roles for policy in policies}
    role = arn.split("/")[-1]
    return {Grant(role, "trust", principal)} | {Grant(role, "policy", policy) for policy in policies}


def roles_for_pods(world: World) -> set[str]:
    return {
        name
        for name, role in world.roles.items()
        if any("oidc-provider/" in principal or principal.startswith("pods.") for principal in trusted(role))
        and not trusted(role) & NODE_SERVICES
    }


def trusted(role: dict) -> set[str]:
    principals = set()
    for statement in as_list(role["trust"]["Statement"]):
        if statement["Effect"] == "Allow":
            given = statement["Principal"]
            for names in given.values() if isinstance(given, dict) else [given]:
                principals.update(as_list(names))
    return principals


def as_list(value: object) -> list:
    return value if isinstance(value, list) else [value]
