//! Reads `terraform show -json` of a plan. Plans hold secrets, so no error or finding quotes more of one than an
//! address, a name, or a line of aws-auth.

mod clusters;
mod config_map;
mod roles;

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::core::input::{InputError, TextFile};
use crate::core::model::{Account, Arn, Call, Failure, FailureKind, RoleName, bare_name};

pub const HOW: &str =
    "make it with `terraform plan -out=plan.bin && terraform show -json plan.bin`";
pub const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct Document<'a> {
    format_version: String,
    planned_values: Option<IgnoredAny>,
    #[serde(borrow)]
    resource_changes: Option<Vec<RawResource<'a>>>,
    #[serde(default)]
    errored: bool,
    #[serde(default)]
    deferred_changes: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct RawResource<'a> {
    address: String,
    #[serde(default)]
    module_address: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    change: &'a RawValue,
}

#[derive(Debug)]
pub struct Plan {
    resources: Vec<Resource>,
    has_deferred: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Resource {
    #[serde(skip)]
    address: String,
    #[serde(skip)]
    module: String,
    #[serde(skip)]
    kind: String,
    actions: Vec<String>,
    before: Value,
    after: Value,
    after_unknown: Value,
}

/// A value after the apply.
enum Planned<'a> {
    Known(&'a str),
    Unset,
    Unknown,
}

impl Resource {
    fn does(&self, action: &str) -> bool {
        self.actions.iter().any(|have| have == action)
    }

    /// Whether it is created or updated. `no-op`, `read` and `forget` change nothing in AWS.
    fn is_written(&self) -> bool {
        self.does("create") || self.does("update")
    }

    fn old(&self, pointer: &str) -> Option<&str> {
        self.before
            .pointer(pointer)?
            .as_str()
            .filter(|text| !text.is_empty())
    }

    fn is_unknown(&self, pointer: &str) -> bool {
        let ends = pointer
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([pointer.len()]);
        ends.filter_map(|end| self.after_unknown.pointer(&pointer[..end]))
            .any(|mark| mark == true)
    }

    fn planned(&self, pointer: &str) -> Planned<'_> {
        match self
            .after
            .pointer(pointer)
            .and_then(Value::as_str)
            .filter(|text| !text.is_empty())
        {
            Some(text) => Planned::Known(text),
            None if self.is_unknown(pointer) => Planned::Unknown,
            None => Planned::Unset,
        }
    }

    fn new_value(&self, pointer: &str) -> Option<&str> {
        if let Planned::Known(text) = self.planned(pointer) {
            Some(text)
        } else {
            None
        }
    }

    /// Its name or, until that is known, its address.
    fn name_or_address(&self, pointer: &str) -> &str {
        self.new_value(pointer).unwrap_or(&self.address)
    }

    fn unknown(&self, attribute: &str) -> Failure {
        Failure::new(
            Call::Other(format!("{}.{attribute}", self.address)),
            FailureKind::UnknownUntilApply,
            "(known after apply)",
        )
    }

    fn unseen(&self, what: &str) -> Failure {
        Failure::new(
            Call::Other(self.address.to_owned()),
            FailureKind::NotFound,
            format!("its {what} is not in the audited accounts and regions"),
        )
    }
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

impl Plan {
    pub fn read(input: &TextFile) -> Result<Self, InputError> {
        // serde's own messages can quote a value.
        let not_a_plan = |error: serde_json::Error| {
            input.error(format!(
                "it is not a Terraform plan in JSON (line {}); {HOW}",
                error.line()
            ))
        };
        let document: Document = serde_json::from_str(&input.text).map_err(not_a_plan)?;
        if !document.format_version.starts_with("1.") && !document.format_version.starts_with("0.")
        {
            return Err(input.error("its format_version is newer than this release reads"));
        } else if document.errored {
            return Err(input.error("Terraform could not finish this plan"));
        } else if document.resource_changes.is_none() && document.planned_values.is_none() {
            return Err(input.error(format!("it is Terraform's state, not a plan; {HOW}")));
        }
        let matters = |raw: &RawResource| {
            let prefixes = [
                "aws_iam_",
                "aws_eks_",
                "aws_autoscaling_group",
                "kubernetes_config_map",
                "kubernetes_manifest",
                "kubectl_manifest",
                "null_resource",
            ];
            raw.mode == "managed" && prefixes.iter().any(|prefix| raw.kind.starts_with(prefix))
        };
        let resource = |raw: RawResource| {
            let change = serde_json::from_str(raw.change.get()).map_err(not_a_plan)?;
            Ok(Resource {
                address: raw.address,
                module: raw.module_address,
                kind: raw.kind,
                ..change
            })
        };
        let resources = document
            .resource_changes
            .unwrap_or_default()
            .into_iter()
            .filter(matters)
            .map(resource);
        Ok(Self {
            resources: resources.collect::<Result<_, _>>()?,
            has_deferred: !document.deferred_changes.is_empty(),
        })
    }

    fn of<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = &'a Resource> {
        self.resources
            .iter()
            .filter(move |resource| kinds.contains(&resource.kind.as_str()))
    }

    /// Whether the plan's existing resources could be this account's.
    pub(super) fn may_be_for(&self, account: &Account) -> bool {
        let mut owners = self
            .resources
            .iter()
            .filter_map(|resource| Arn::parse(resource.old("/arn")?))
            .map(|arn| arn.account)
            .peekable();
        owners.peek().is_none() || owners.any(|owner| owner == account.id)
    }

    /// The roles and policies that must be read although no node may use them yet.
    pub fn mentions(&self) -> (BTreeSet<RoleName>, BTreeSet<String>) {
        let written = || {
            self.resources
                .iter()
                .filter(|resource| resource.is_written())
        };
        let pointers = [
            "/node_role_arn",
            "/pod_execution_role_arn",
            "/principal_arn",
        ];
        let roles = written().flat_map(|r| {
            pointers
                .into_iter()
                .filter_map(|pointer| Arn::role(r.new_value(pointer)?))
                .map(|arn| arn.name())
        });
        let of_profiles = written()
            .filter(|r| r.kind == "aws_iam_instance_profile")
            .filter_map(|r| r.new_value("/role"));
        let policies = written()
            .filter(|resource| resource.kind.starts_with("aws_iam_"))
            .flat_map(|r| {
                let single = ["/policy_arn", "/permissions_boundary"]
                    .into_iter()
                    .filter_map(|pointer| r.new_value(pointer));
                single
                    .chain(strings(&r.after["managed_policy_arns"]))
                    .chain(strings(&r.after["policy_arns"]))
            });
        (
            roles
                .chain(of_profiles.map(bare_name))
                .map(RoleName::new)
                .collect(),
            policies.map(str::to_owned).collect(),
        )
    }

    /// EKS writes its own rows when groups are made, and Terraform's aws-auth then replaces them.
    pub(super) fn apply(
        &self,
        account: &mut Account,
        cluster: Option<&str>,
        now: Timestamp,
    ) -> Result<(), String> {
        if self.has_deferred {
            account.unknowns.push(Failure::new(
                Call::Other("the deferred part of the plan".to_owned()),
                FailureKind::UnknownUntilApply,
                "(known after apply)",
            ));
        }
        self.apply_roles(account, now);
        self.apply_clusters(account, cluster, now)?;
        let may_exist = |name: &str| {
            account
                .regions
                .iter()
                .any(|r| r.clusters.found().is_none_or(|all| all.contains_key(name)))
        };
        if let Some(name) = cluster.filter(|name| account.failure.is_none() && !may_exist(name)) {
            return Err(format!(
                "there is no EKS cluster {} in the account, and the plan creates none",
                crate::core::text::code(name)
            ));
        }
        self.apply_config_maps(account, cluster)
    }
}
