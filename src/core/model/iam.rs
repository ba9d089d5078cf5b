//! What was read of an account's IAM: roles, instance profiles and managed policies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Failure, InstanceProfile, PolicyDocument, ProfileName, Read, Role, RoleName};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Iam {
    /// Whether `roles` holds every role of the account, so that any other is known to be absent.
    pub complete: bool,
    /// Whether `roles` holds every role of IAM Identity Center, although it is not `complete`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub identity_center_is_listed: bool,
    /// Why the bulk listing of roles failed.
    pub listing_failure: Option<Failure>,
    /// Why the instance profiles that Karpenter makes could not be listed.
    pub karpenter_failure: Option<Failure>,
    /// Insert with [`Iam::set_role`], which spells the key as snapshots do.
    pub roles: BTreeMap<RoleName, Read<Role>>,
    /// Insert with [`Iam::set_profile`], which spells the key as snapshots do.
    pub profiles: BTreeMap<ProfileName, Read<InstanceProfile>>,
    /// Managed policies, by ARN.
    pub policies: BTreeMap<String, Read<PolicyDocument>>,
    /// The OIDC providers of the clusters whose CNI uses IRSA, by issuer without `https://`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub oidc_providers: BTreeMap<String, Read<OidcProvider>>,
}

/// What makes STS accept the tokens of a cluster's service accounts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OidcProvider {
    /// IAM calls them client ids.
    pub audiences: Vec<String>,
}

impl Iam {
    /// What is known of the role, or `None` if nobody asked for it.
    pub fn role(&self, name: &RoleName) -> Option<&Read<Role>> {
        match self.roles.get(name) {
            None if self.complete => Some(&Read::Absent),
            read => read,
        }
    }

    pub fn found_role(&self, name: &RoleName) -> Option<&Role> {
        self.role(name)?.found()
    }

    pub fn found_roles(&self) -> impl Iterator<Item = &Role> {
        self.roles.values().filter_map(Read::found)
    }

    pub fn role_mut(&mut self, name: &RoleName) -> Option<&mut Role> {
        self.roles.get_mut(name)?.found_mut()
    }

    /// Whether the role is known not to exist. That is false for one that could not be read.
    pub fn lacks_role(&self, name: &RoleName) -> bool {
        self.role(name).is_some_and(Read::is_absent)
    }

    pub fn set_role(&mut self, name: &RoleName, role: Read<Role>) {
        self.roles.insert(name.lowercased(), role);
    }

    /// What is known of the instance profile, or `None` if nobody asked for it.
    pub fn profile(&self, name: &ProfileName) -> Option<&Read<InstanceProfile>> {
        self.profiles.get(name)
    }

    pub fn found_profile(&self, name: &ProfileName) -> Option<&InstanceProfile> {
        self.profile(name)?.found()
    }

    pub fn found_profiles(&self) -> impl Iterator<Item = &InstanceProfile> {
        self.profiles.values().filter_map(Read::found)
    }

    pub fn set_profile(&mut self, name: &ProfileName, profile: Read<InstanceProfile>) {
        self.profiles.insert(name.lowercased(), profile);
    }

    pub fn profiles_holding(&self, role: &RoleName) -> Vec<&InstanceProfile> {
        self.found_profiles()
            .filter(|profile| profile.holds(role))
            .collect()
    }

    /// The failed reads that left this role, or what it may do, unknown.
    pub fn failures_of(&self, name: &RoleName) -> Vec<&Failure> {
        let role = match self.role(name) {
            Some(Read::Found(role)) => role,
            Some(Read::Unreadable(failure)) => return vec![failure],
            Some(Read::Absent) | None => return Vec::new(),
        };
        let of_grants = role.grants.iter().filter_map(Read::failure);
        let of_policies = role
            .policy_arns()
            .filter_map(|arn| self.policies.get(arn)?.failure());
        of_grants
            .chain(&role.profiles_failure)
            .chain(of_policies)
            .collect()
    }
}
