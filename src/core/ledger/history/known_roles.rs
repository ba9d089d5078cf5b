//! The roles that a cluster depends on, and which of their definitions were the last good ones.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::known::Known;
use crate::core::audit::AccountAudit;
use crate::core::coverage::{Binding, ClusterView};
use crate::core::model::{ProfileName, RoleDefinition, RoleName};
use crate::core::rules;
use crate::core::text::digest;

/// IAM's own limits keep a definition far below this, and so below DynamoDB's limit.
const MOST_DEFINITION_BYTES: usize = 200_000;
const MOST_PROFILES: usize = 20;

/// A node role, the cluster's role or the CNI's. It is stored: add fields only with a default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownRole {
    /// With its path.
    pub arn: String,
    /// The digest of its last good definition. `None` until a look has seen one.
    definition: Option<String>,
    /// How many policies that definition has.
    policies: usize,
    /// The instance profiles through which nodes get it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub profiles: BTreeSet<ProfileName>,
}

/// Names the item that holds a definition.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoleId {
    /// In lower case.
    pub name: RoleName,
    pub digest: String,
}

impl KnownRole {
    pub fn name(&self) -> RoleName {
        RoleName::in_arn(&self.arn)
    }

    pub(super) fn has_definition(&self, id: &RoleId) -> bool {
        self.definition.as_ref() == Some(&id.digest) && id.name.is_in_arn(&self.arn)
    }

    pub fn id(&self) -> Option<RoleId> {
        Some(RoleId {
            name: self.name().lowercased(),
            digest: self.definition.clone()?,
        })
    }
}

/// What a look must not yet conclude of a role.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// A broken or unread instance profile may still be the role's.
    pub keeps_old_profiles: bool,
    /// IAM deletes only a role that has no policies, so an event may be a step of its deletion. The
    /// next sweep takes the smaller definition, if the role is still there.
    pub keeps_old_policies: bool,
}

/// The roles that exist and that the cluster uses now, each with its definition if that is to
/// replace the one that it had `earlier`.
pub(super) fn present_roles(
    audit: &AccountAudit,
    cluster: &ClusterView,
    earlier: &[Known<KnownRole>],
    patience: Patience,
) -> Vec<(KnownRole, Option<RoleDefinition>)> {
    let iam = cluster.iam();
    let faulted = faulted_roles(audit);
    let earlier: BTreeMap<RoleName, &KnownRole> = earlier
        .iter()
        .map(|known| (known.was.name(), &known.was))
        .collect();
    let mut present = Vec::new();
    for (name, mut profiles) in roles_in_use(cluster) {
        let Some(role) = iam.found_role(&name) else {
            continue;
        };
        let mut known = earlier.get(&name).copied().cloned().unwrap_or_default();
        if patience.keeps_old_profiles {
            profiles.append(&mut known.profiles);
        }
        known.arn.clone_from(&role.arn);
        known.profiles = profiles.into_iter().take(MOST_PROFILES).collect();

        let mut new_definition = None;
        if !faulted.contains(&name)
            && iam.failures_of(&name).is_empty()
            && let Some(definition) = RoleDefinition::of(role)
            && let Some(digest) = digest_if_it_fits(&definition)
        {
            let policies = definition.attached.len() + definition.inline.len();
            if policies >= known.policies || !patience.keeps_old_policies {
                known.definition = Some(digest);
                known.policies = policies;
                new_definition = Some(definition);
            }
        }
        present.push((known, new_definition));
    }
    present
}

/// The roles whose trust or permissions a finding faults, in any cluster.
fn faulted_roles<'f>(audit: &'f AccountAudit) -> BTreeSet<&'f RoleName> {
    let findings = audit.findings.all().filter(|finding| {
        let behaviour = rules::behaviour_of(finding);
        behaviour.faults_the_roles_policies || behaviour.judges_role_of.is_some()
    });
    findings
        .filter_map(|finding| finding.role.as_ref())
        .collect()
}

/// Each with the instance profiles that hold it.
fn roles_in_use(cluster: &ClusterView) -> BTreeMap<RoleName, BTreeSet<ProfileName>> {
    let mut roles = BTreeMap::<RoleName, BTreeSet<ProfileName>>::new();
    for source in cluster.sources() {
        if source.is_surely_nodes()
            && let Binding::Role(arn) = source.binding
            && let Some(name) = cluster.own_role(arn)
        {
            let profiles = roles.entry(name).or_default();
            profiles.extend(source.profile.cloned());
            for set in source.instance_sets() {
                if set.binding.role() == source.role() {
                    profiles.extend(set.profile.cloned());
                }
            }
        }
    }
    let eks = cluster.unrecorded().eks();
    let chain = eks.and_then(|eks| eks.chain.as_ref());
    for arn in chain.iter().flat_map(|chain| chain.role_arns()) {
        if let Some(name) = cluster.own_role(arn) {
            roles.entry(name).or_default();
        }
    }
    roles
}

fn digest_if_it_fits(definition: &RoleDefinition) -> Option<String> {
    let text = json!(definition).to_string();
    (text.len() <= MOST_DEFINITION_BYTES).then(|| digest(&[&text]))
}
