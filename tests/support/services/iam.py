"""IAM's roles, instance profiles, policies and OIDC providers."""

import json
from urllib.parse import quote

from support.roles import MANAGED
from support.services.base import Service, iso, tags


def document(value):
    return quote(json.dumps(value), safe="")


class Iam(Service):
    token, size, missing = "Marker", "MaxItems", (404, "NoSuchEntity")

    def name(self):
        wanted = self.params["RoleName"]
        name = (
            wanted
            if wanted in self.world.roles
            else next((n for n in self.world.roles if n.lower() == wanted.lower()), wanted)
        )
        self.find(self.world.roles, name)
        return name

    def role(self, name):
        role = self.world.roles[name]
        boundary = role.get("boundary") and {"PermissionsBoundaryArn": self.world.policy_arn(role["boundary"])}
        identity = {
            "RoleName": name,
            "Path": role["path"],
            "RoleId": "AROA",
            "Arn": self.world.arn(name),
            "CreateDate": iso(role["created"]),
        }
        return identity | {
            "AssumeRolePolicyDocument": document(role["trust"]),
            "Tags": tags(role["tags"]),
            "PermissionsBoundary": boundary,
        }

    def profile(self, name):
        profile = self.find(self.world.profiles, name)
        roles = [self.role(profile["role"])] if profile["role"] in self.world.roles else []
        return {
            "InstanceProfileName": name,
            "Path": profile["path"],
            "Arn": self.world.profile_arn(name),
            "Roles": roles,
        }

    def holding(self):
        by_role = {}
        for name, profile in self.world.profiles.items():
            by_role.setdefault(profile["role"], []).append(name)
        return by_role

    def attached(self, name):
        return [{"PolicyArn": self.world.policy_arn(policy)} for policy in self.world.roles[name]["policies"]]

    def GetAccountAuthorizationDetails(self):
        holding = self.holding()

        def detail(name):
            inline = [
                {"PolicyName": key, "PolicyDocument": document(text)}
                for key, text in self.world.roles[name]["inline"].items()
            ]
            profiles = [self.profile(profile) for profile in holding.get(name, [])]
            return self.role(name) | {
                "RolePolicyList": inline,
                "AttachedManagedPolicies": self.attached(name),
                "InstanceProfileList": profiles,
            }

        own = {
            name: text
            for name, text in self.world.policies.items()
            if name not in MANAGED and "Marker" not in self.params
        }

        def version(text):
            return [
                {"IsDefaultVersion": False, "Document": "{}"},
                {"IsDefaultVersion": True, "Document": document(text)},
            ]

        policies = [
            {"Arn": self.world.policy_arn(name), "PolicyVersionList": version(text)} for name, text in own.items()
        ]
        return self.page("RoleDetailList", self.world.roles, detail) | {"Policies": policies}

    def GetRole(self):
        return {"Role": self.role(self.name())}

    def ListRoles(self):
        prefix = self.params.get("PathPrefix", "/")
        names = [name for name, role in self.world.roles.items() if role["path"].startswith(prefix)]
        # IAM leaves these two out of a listing.
        return self.page("Roles", names, lambda name: self.role(name) | {"Tags": None, "PermissionsBoundary": None})

    def GetInstanceProfile(self):
        return {"InstanceProfile": self.profile(self.params["InstanceProfileName"])}

    def ListInstanceProfiles(self):
        names = [
            name
            for name, profile in self.world.profiles.items()
            if profile["path"].startswith(self.params["PathPrefix"])
        ]
        return self.page("InstanceProfiles", names, self.profile)

    def ListInstanceProfilesForRole(self):
        return self.page("InstanceProfiles", self.holding().get(self.name(), []), self.profile)

    def ListAttachedRolePolicies(self):
        return self.page("AttachedPolicies", self.attached(self.name()))

    def ListRolePolicies(self):
        return self.page("PolicyNames", self.world.roles[self.name()]["inline"])

    def GetRolePolicy(self):
        return {"PolicyDocument": document(self.world.roles[self.name()]["inline"][self.params["PolicyName"]])}

    def GetPolicy(self):
        self.GetPolicyVersion()
        return {"Policy": {"DefaultVersionId": "v1"}}

    def GetPolicyVersion(self):
        return {
            "PolicyVersion": {
                "Document": document(self.find(self.world.policies, self.params["PolicyArn"].split("/")[-1]))
            }
        }

    def GetOpenIDConnectProvider(self):
        issuer = self.params["OpenIDConnectProviderArn"].removeprefix(
            f"arn:aws:iam::{self.world.account}:oidc-provider/"
        )
        return {"Url": issuer, "ClientIDList": self.find(self.world.oidc_providers, issuer)}
