//! Writes every shell command that the auditor prints. The auditor itself runs none of them.
//!
//! This module knows how a step is spelt. Which steps mend a fault is for `fix` and the rules.

mod aws_cli;
mod command;

use std::collections::BTreeSet;

use aws_cli::AwsCli;
pub use command::Command;
use serde_json::{Value, json};

use crate::core::aws_auth::edit::Edit;
use crate::core::model::{
    AccessPolicy, AccountId, AuthMode, ClusterId, EntryType, ProfileName, RoleName, Service,
};
use crate::core::text::shell;

/// The Kubernetes group, role and role binding through which the auditor reads aws-auth.
pub const READERS: &str = "eks-role-auditor";

/// What to ask of a new access entry. EKS chooses whatever is left out.
#[derive(Debug, Default)]
pub struct NewEntry<'a> {
    pub kind: Option<EntryType>,
    pub username: Option<&'a str>,
    pub groups: &'a [String],
}

/// Writes commands for one account.
#[derive(Debug, Clone, Copy)]
pub struct Commands<'a> {
    account: AccountId<'a>,
}

impl<'a> Commands<'a> {
    pub fn new(account: AccountId<'a>) -> Self {
        Self { account }
    }

    // Roles and instance profiles.

    /// Creates a role that these services may assume, with no permissions yet.
    pub fn create_role(self, role: &RoleName, path: &str, services: &BTreeSet<Service>) -> Command {
        let mut create = on_role("create-role", role);
        if path != "/" {
            create = create.flag("path", path);
        }
        let trust = json!({"Version": "2012-10-17", "Statement": [self.trust_statement(services)]});
        Command::new(create.flag("assume-role-policy-document", &trust.to_string()))
    }

    /// Adds a statement to the trust policy as it is when the command runs.
    pub fn add_trust(self, role: &RoleName, services: &BTreeSet<Service>) -> Command {
        let read = on_role("get-role", role)
            .flag("query", "Role.AssumeRolePolicyDocument")
            .flag("output", "json");
        let program = format!(
            ".Statement = ([.Statement] | flatten) + [{}]",
            self.trust_statement(services)
        );
        let document = format!("{read} | jq -c {}", shell(&program));
        Command::new(
            on_role("update-assume-role-policy", role)
                .flag_from_output("policy-document", &document),
        )
    }

    /// Attaches one of AWS's managed policies.
    pub fn attach_policy(self, role: &RoleName, policy_name: &str) -> Command {
        let arn = format!(
            "arn:{}:iam::aws:policy/{policy_name}",
            self.account.partition
        );
        Command::new(on_role("attach-role-policy", role).flag("policy-arn", &arn))
    }

    /// Prints a role's definition and the names of its policies.
    pub fn show_role(self, role: &RoleName) -> [Command; 3] {
        [
            "get-role",
            "list-attached-role-policies",
            "list-role-policies",
        ]
        .map(|operation| Command::new(on_role(operation, role)))
    }

    pub fn delete_role(self, role: &RoleName) -> Command {
        Command::new(on_role("delete-role", role))
    }

    pub fn create_profile(self, profile: &ProfileName) -> Command {
        Command::new(AwsCli::iam("create-instance-profile").flag("instance-profile-name", profile))
    }

    pub fn add_to_profile(self, role: &RoleName, profile: &ProfileName) -> Command {
        Command::new(
            on_role("add-role-to-instance-profile", role).flag("instance-profile-name", profile),
        )
    }

    pub fn remove_from_profile(self, role: &RoleName, profile: &ProfileName) -> Command {
        Command::new(
            on_role("remove-role-from-instance-profile", role)
                .flag("instance-profile-name", profile),
        )
    }

    /// Puts a running instance under an instance profile, in place of the one that it has.
    pub fn replace_profile(self, region: &str, instance: &str, profile: &ProfileName) -> Command {
        let of_instance = format!("Name=instance-id,Values={instance}");
        let association =
            AwsCli::regional("ec2", "describe-iam-instance-profile-associations", region)
                .flag_with_list("filters", &[&of_instance, "Name=state,Values=associated"])
                .flag("query", "IamInstanceProfileAssociations[0].AssociationId")
                .flag("output", "text");
        let replace = AwsCli::regional("ec2", "replace-iam-instance-profile-association", region)
            .flag(
                "iam-instance-profile",
                &json!({"Name": profile}).to_string(),
            )
            .flag_from_output("association-id", &association.to_string());
        Command::new(replace)
    }

    // Stacks.

    /// Deletes a stack. CloudFormation takes `retained`, a list of logical ids, only for a stack
    /// whose deletion has already failed.
    pub fn delete_stack(self, region: &str, stack: &str, retained: &[&str]) -> Command {
        let mut delete =
            AwsCli::regional("cloudformation", "delete-stack", region).flag("stack-name", stack);
        if !retained.is_empty() {
            delete = delete.flag_with_list("retain-resources", retained);
        }
        Command::new(delete)
    }

    pub fn list_imports(self, region: &str, export: &str) -> Command {
        Command::new(
            AwsCli::regional("cloudformation", "list-imports", region).flag("export-name", export),
        )
    }

    // Clusters and access entries.

    /// Changes the authentication mode, which cannot be undone.
    pub fn switch_mode(self, cluster: ClusterId, mode: AuthMode) -> Command {
        let setting = format!("authenticationMode={}", mode.name());
        Command::new(on_cluster("update-cluster-config", cluster).flag("access-config", &setting))
    }

    pub fn wait_until_active(self, cluster: ClusterId) -> Command {
        Command::new(on_cluster("wait cluster-active", cluster))
    }

    pub fn delete_nodegroup(self, cluster: ClusterId, name: &str) -> Command {
        Command::new(within_cluster("delete-nodegroup", cluster).flag("nodegroup-name", name))
    }

    pub fn create_entry(self, cluster: ClusterId, principal: &str, entry: &NewEntry) -> Command {
        let mut create = on_entry("create-access-entry", cluster, principal);
        if let Some(kind) = &entry.kind {
            create = create.flag("type", kind.as_ref());
        }
        if let Some(username) = entry.username {
            create = create.flag("username", username);
        }
        if !entry.groups.is_empty() {
            create = create.flag("kubernetes-groups", &json!(entry.groups).to_string());
        }
        Command::new(create)
    }

    /// Replaces all the groups of an entry.
    pub fn set_entry_groups(
        self,
        cluster: ClusterId,
        principal: &str,
        groups: &[String],
    ) -> Command {
        let update = on_entry("update-access-entry", cluster, principal);
        Command::new(update.flag("kubernetes-groups", &json!(groups).to_string()))
    }

    pub fn delete_entry(self, cluster: ClusterId, principal: &str) -> Command {
        Command::new(on_entry("delete-access-entry", cluster, principal))
    }

    pub fn associate(self, cluster: ClusterId, principal: &str, policy: &AccessPolicy) -> Command {
        let scope = if policy.namespaces.is_empty() {
            "type=cluster".to_owned()
        } else {
            json!({"type": "namespace", "namespaces": policy.namespaces}).to_string()
        };
        let associate = on_entry("associate-access-policy", cluster, principal)
            .flag("policy-arn", &policy.arn)
            .flag("access-scope", &scope);
        Command::new(associate)
    }

    pub fn disassociate(
        self,
        cluster: ClusterId,
        principal: &str,
        policy: &AccessPolicy,
    ) -> Command {
        Command::new(
            on_entry("disassociate-access-policy", cluster, principal)
                .flag("policy-arn", &policy.arn),
        )
    }

    // Kubernetes.

    /// Makes the kubectl context that the commands below name.
    pub fn update_kubeconfig(self, cluster: ClusterId) -> Command {
        Command::new(on_cluster("update-kubeconfig", cluster))
    }

    pub fn create_aws_auth(self, cluster: ClusterId) -> Command {
        Command::new(format!(
            "{} create configmap aws-auth",
            self.kubectl(cluster)
        ))
    }

    pub fn open_aws_auth_in_editor(self, cluster: ClusterId) -> Command {
        Command::new(format!("{} edit configmap aws-auth", self.kubectl(cluster)))
    }

    pub fn rewrite_aws_auth(self, cluster: ClusterId, edit: &Edit) -> Command {
        let kubectl = self.kubectl(cluster);
        let program = shell(&edit.program);
        // `replace` sends the resourceVersion that `get` saw, so a concurrent change is not
        // overwritten.
        Command::new(format!(
            "{kubectl} get configmap aws-auth -o json | jq {program} | {kubectl} replace -f -"
        ))
    }

    /// Lets the group [`READERS`] read aws-auth, and nothing else.
    pub fn allow_readers(self, cluster: ClusterId) -> [Command; 2] {
        let kubectl = self.kubectl(cluster);
        let rights = "--verb=get --resource=configmaps --resource-name=aws-auth";
        [
            Command::new(format!("{kubectl} create role {READERS} {rights}")),
            Command::new(format!(
                "{kubectl} create rolebinding {READERS} --role={READERS} --group={READERS}"
            )),
        ]
    }

    /// Undoes [`Self::allow_readers`].
    pub fn revoke_readers(self, cluster: ClusterId) -> Command {
        Command::new(format!(
            "{} delete role,rolebinding {READERS}",
            self.kubectl(cluster)
        ))
    }

    // The auditor's own command line.

    /// Audits one cluster or, without one, every region.
    pub fn run_audit(self, cluster: Option<ClusterId>) -> Command {
        let scope = match cluster {
            Some(cluster) => format!(
                "--region={} --cluster={}",
                shell(cluster.region),
                shell(cluster.name)
            ),
            None => "--all-regions".to_owned(),
        };
        Command::new(format!("eks-role-auditor audit {scope}"))
    }

    /// Prints what lets a role read the cluster's aws-auth.
    pub fn run_grant(self, cluster: ClusterId, role_arn: Option<&str>) -> Command {
        let mut line = format!(
            "eks-role-auditor grant {} --region {}",
            shell(cluster.name),
            shell(cluster.region)
        );
        if let Some(arn) = role_arn {
            line += &format!(" --role-arn {}", shell(arn));
        }
        Command::new(line)
    }

    /// `update-kubeconfig` names the context after the cluster's ARN, which pins the account, the
    /// region and the cluster.
    fn kubectl(self, cluster: ClusterId) -> String {
        let AccountId { partition, number } = self.account;
        let ClusterId { region, name } = cluster;
        let context = format!("arn:{partition}:eks:{region}:{number}:cluster/{name}");
        format!("kubectl --context {} -n kube-system", shell(&context))
    }

    fn trust_statement(self, services: &BTreeSet<Service>) -> Value {
        let principals: Vec<&str> = services
            .iter()
            .map(|service| service.principal(self.account.partition))
            .collect();
        json!({"Effect": "Allow", "Principal": {"Service": principals}, "Action": "sts:AssumeRole"})
    }
}

fn on_role(operation: &str, role: &RoleName) -> AwsCli {
    AwsCli::iam(operation).flag("role-name", role)
}

/// For an operation on the cluster itself.
fn on_cluster(operation: &str, cluster: ClusterId) -> AwsCli {
    AwsCli::regional("eks", operation, cluster.region).flag("name", cluster.name)
}

/// For an operation on something that belongs to the cluster.
fn within_cluster(operation: &str, cluster: ClusterId) -> AwsCli {
    AwsCli::regional("eks", operation, cluster.region).flag("cluster-name", cluster.name)
}

fn on_entry(operation: &str, cluster: ClusterId, principal: &str) -> AwsCli {
    within_cluster(operation, cluster).flag("principal-arn", principal)
}
