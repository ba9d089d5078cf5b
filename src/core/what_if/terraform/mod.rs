//! Reads a Terraform plan, as `terraform show -json` prints it, as edits.
//!
//! What Terraform and its providers do is known here, and what AWS does in response is not.
//!
//! [`settle`] first fills in the values that are unknown until apply, as far as [`origins`] can
//! trace them. The other modules then each read one family of resources.
//!
//! Plans hold secrets, so no error or finding quotes more of one than an address, a name, or a line
//! of aws-auth.

mod aws_auth;
mod aws_node;
mod cluster_parts;
mod clusters;
mod cni;
mod compute;
mod configuration;
mod document;
mod grants;
mod iam;
mod index;
mod links;
mod modules;
mod node_classes;
mod not_judged;
mod oidc;
mod origins;
mod policy_documents;
mod reference;
mod resource_change;
mod resource_type;
mod settle;
#[cfg(test)]
mod tests;
mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use configuration::Configuration;
use resource_change::{ResourceChange, unknown_until_apply};
use resource_type::ResourceType;

use super::edits::AccountEdit;
use super::mentions::Mentions;
use super::reading::Reading;
use crate::core::input::{InputError, TextFile};
use crate::core::model::{AccountId, Arn, Failure};

/// How to get a file that [`Plan::read`] accepts, for error messages.
pub const HOW: &str =
    "make it with `terraform plan -out=plan.bin && terraform show -json plan.bin`";
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The part of a plan that could bear on the identity of nodes.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    resources: Vec<ResourceChange>,
    /// Whether Terraform left some resources for a later plan.
    has_deferred_changes: bool,
    configuration: Rc<Configuration>,
    /// The addresses of the instances of modules that have any resource.
    modules: BTreeSet<String>,
    /// The data sources that are read only at apply, by module and block.
    deferred_data: BTreeSet<(String, String)>,
    /// Those of them that are an `aws_iam_policy_document`, by address.
    policy_documents: BTreeMap<String, ResourceChange>,
    /// The new roles that may get a policy whose role could not be traced, each with the reason.
    doubted_roles: Vec<(String, Failure)>,
}

impl Plan {
    pub fn read(input: &TextFile) -> Result<Self, InputError> {
        document::read(input)
    }

    pub(super) fn mentions(&self) -> Mentions {
        // The account is not known yet, and goes only into the ARNs of what the plan creates.
        let any_account = AccountId {
            partition: "aws",
            number: "000000000000",
        };
        let mut mentions = Mentions::of(&self.read_for(any_account, None).edits);
        mentions
            .policies
            .retain(|arn| Arn::parse(arn).is_none_or(|arn| arn.account != any_account.number));
        mentions
    }

    /// Whether the plan's existing resources could be this account's.
    pub(super) fn may_be_for(&self, account: AccountId) -> bool {
        let owners: Vec<&str> = self
            .resources
            .iter()
            .filter_map(ResourceChange::old_arn)
            .map(|arn| arn.account)
            .collect();
        owners.is_empty() || owners.contains(&account.number)
    }

    /// What applying the plan does to the account.
    ///
    /// `chosen_cluster` is the cluster that the user says is meant where the plan does not say.
    pub(super) fn read_for(&self, account: AccountId, chosen_cluster: Option<&str>) -> Reading {
        let mut reading = Reading::default();
        let mut plan = settle::settled(self, account, &mut reading.stand_ins);
        reading.edits = twins::untangle(&mut plan);
        reading.edits.extend(plan.edits(account, chosen_cluster));
        not_judged::add_to(&mut reading, &plan);
        reading
    }

    fn edits(&self, account: AccountId, chosen_cluster: Option<&str>) -> Vec<AccountEdit> {
        let mut edits = Vec::new();
        if self.has_deferred_changes {
            let what = "the deferred part of the plan".to_owned();
            edits.push(AccountEdit::Unknown(unknown_until_apply(what)));
        }
        edits.extend(iam::edits(self, account));
        edits.extend(oidc::edits(self));
        edits.extend(clusters::edits(self));
        edits.extend(cluster_parts::edits(self, chosen_cluster));
        edits.extend(compute::edits(self));
        edits.extend(cni::edits(self, chosen_cluster));
        edits.extend(node_classes::edits(self, chosen_cluster));
        // The plan itself may create the chosen cluster, so it is not required any earlier.
        if let Some(name) = chosen_cluster {
            edits.push(AccountEdit::RequireCluster {
                name: name.to_owned(),
            });
        }
        // EKS writes its own rows when groups are made, and Terraform's aws-auth then replaces
        // them.
        edits.extend(aws_auth::edits(self, chosen_cluster));
        edits
    }

    fn of_type(&self, kind: ResourceType) -> impl Iterator<Item = &ResourceChange> {
        self.resources
            .iter()
            .filter(move |resource| resource.kind == kind)
    }

    /// The resources that the plan creates or updates.
    fn written(&self) -> impl Iterator<Item = &ResourceChange> {
        self.resources
            .iter()
            .filter(|resource| resource.is_written())
    }

    fn written_of_type(&self, kind: ResourceType) -> impl Iterator<Item = &ResourceChange> {
        self.of_type(kind).filter(|resource| resource.is_written())
    }
}
