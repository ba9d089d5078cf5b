//! Roles, instance profiles and managed policies.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Failure, PolicyDocument, Read, Service};

/// IAM names ignore case, so `roles` and `profiles` are keyed in lower case.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Iam {
    /// Whether `roles` holds every role of the account.
    pub complete: bool,
    pub listing_failure: Option<Failure>,
    pub karpenter_failure: Option<Failure>,
    pub roles: BTreeMap<String, Read<Role>>,
    pub profiles: BTreeMap<String, Read<Profile>>,
    /// By ARN.
    pub policies: BTreeMap<String, Read<PolicyDocument>>,
}

impl Iam {
    /// `None` when nobody asked.
    pub fn role(&self, name: &str) -> Option<&Read<Role>> {
        self.roles
            .get(&name.to_ascii_lowercase())
            .or(self.complete.then_some(&Read::Absent))
    }

    pub fn found_role(&self, name: &str) -> Option<&Role> {
        self.role(name)?.found()
    }

    pub fn role_mut(&mut self, name: &str) -> Option<&mut Role> {
        self.roles.get_mut(&name.to_ascii_lowercase())?.found_mut()
    }

    pub fn lacks_role(&self, name: &str) -> bool {
        self.role(name).is_some_and(Read::is_absent)
    }

    pub fn set_role(&mut self, name: &str, role: Read<Role>) {
        self.roles.insert(name.to_ascii_lowercase(), role);
    }

    pub fn profile(&self, name: &str) -> Option<&Read<Profile>> {
        self.profiles.get(&name.to_ascii_lowercase())
    }

    pub fn set_profile(&mut self, name: &str, profile: Read<Profile>) {
        self.profiles.insert(name.to_ascii_lowercase(), profile);
    }

    pub fn profiles_holding<'a>(&'a self, role: &'a str) -> impl Iterator<Item = &'a Profile> {
        self.profiles
            .values()
            .filter_map(Read::found)
            .filter(move |profile| profile.holds(role))
    }

    /// Makes every policy partial, which keeps all that today's rules ask and takes far less room.
    pub fn make_policies_partial(&mut self) {
        for policy in self.policies.values_mut().filter_map(Read::found_mut) {
            policy.make_partial();
        }
        for role in self.roles.values_mut().filter_map(Read::found_mut) {
            role.trust.make_partial();
            if let Some(Read::Found(grants)) = &mut role.grants {
                grants
                    .inline
                    .values_mut()
                    .for_each(PolicyDocument::make_partial);
            }
        }
    }

    /// The reads that left this role, or what it may do, unknown.
    pub fn failures_of<'a>(&'a self, name: &str) -> Vec<&'a Failure> {
        let Some(role) = self.found_role(name) else {
            return self
                .role(name)
                .and_then(Read::failure)
                .into_iter()
                .collect();
        };
        let policies = role
            .policy_arns()
            .filter_map(|arn| self.policies.get(arn)?.failure());
        role.grants
            .iter()
            .filter_map(Read::failure)
            .chain(&role.profiles_failure)
            .chain(policies)
            .collect()
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    pub arn: String,
    pub created: Option<Timestamp>,
    pub trust: PolicyDocument,
    /// The cluster that its tags name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boundary: Option<String>,
    /// `None` when only the role's existence mattered.
    pub grants: Option<Read<Grants>>,
    /// Set when the instance profiles that hold it were wanted and could not be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profiles_failure: Option<Failure>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inline: BTreeMap<String, PolicyDocument>,
}

impl Role {
    /// Its attached policies and its boundary.
    pub fn policy_arns(&self) -> impl Iterator<Item = &String> {
        self.grants
            .iter()
            .filter_map(Read::found)
            .flat_map(|grants| &grants.attached)
            .chain(&self.boundary)
    }

    pub fn could_run_nodes(&self) -> bool {
        [Service::Ec2, Service::Fargate, Service::Hybrid]
            .into_iter()
            .any(|service| self.trust.as_trust().may_allow(service, None))
    }

    /// AWS picks the names of service-linked and Identity Center roles.
    pub fn is_named_by_aws(&self) -> bool {
        [
            ":role/aws-service-role/",
            ":role/aws-reserved/",
            "/AWSReservedSSO_",
        ]
        .iter()
        .any(|mark| self.arn.contains(mark))
    }

    /// Whether its trust policy, with its tags or name, says that it was made for nodes.
    pub fn looks_like_node_role(&self) -> bool {
        self.trust.as_trust().names(Service::Fargate)
            || self.trust.as_trust().names(Service::Ec2)
                && (self.cluster.is_some() || sounds_like_nodes(&self.name))
    }
}

/// The name that Cluster API's other template gives the same node group's role.
pub fn cluster_api_twin(role: &str) -> Option<String> {
    const MARK: &str = "nodegroup-iam-service-role";
    match role
        .strip_prefix('-')
        .and_then(|rest| rest.strip_prefix(MARK)?.strip_prefix('_'))
    {
        Some(group) => Some(format!("{group}_{MARK}")),
        None => Some(format!(
            "-{MARK}_{}",
            role.strip_suffix(MARK)?
                .strip_suffix('_')?
                .replace('.', "_")
        )),
    }
}

/// Whether a name is of the kind that tools give to things for Kubernetes nodes.
pub fn sounds_like_nodes(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| lower.contains(mark));
    let has_word = |words: &[&str]| {
        lower
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| words.contains(&word))
    };
    has(&[
        "nodegroup",
        "nodepool",
        "noderole",
        "nodeinstance",
        "nodeiamrole",
        "workernode",
        "podexecution",
    ]) || has(&["iamroleworker", "workeriamrole"])
        || has_word(&["node", "nodes"])
        || has(&["worker"]) && has(&["eks", "k8s", "kube"])
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub path: String,
    pub role_arn: Option<String>,
}

pub const KARPENTER_PATH: &str = "/karpenter/";

impl Profile {
    pub fn holds(&self, role: &str) -> bool {
        self.role_arn
            .as_deref()
            .is_some_and(|arn| super::bare_name(arn).eq_ignore_ascii_case(role))
    }

    /// The region and cluster in a path of the form `/karpenter/REGION/CLUSTER/UID/`.
    pub fn karpenter_cluster(&self) -> Option<(&str, &str)> {
        let mut parts = self.path.strip_prefix(KARPENTER_PATH)?.split('/');
        Some((parts.next()?, parts.next()?))
    }
}
