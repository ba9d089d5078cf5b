//! Commands that change who a role is in a cluster.

use serde_json::json;

use super::Aws;
use crate::core::aws_auth::edit::Edit;
use crate::core::aws_auth::{AwsAuth, Mapping};
use crate::core::coverage::{ClusterView, Identity, Need};
use crate::core::model::{
    AUTO_NODE_POLICY, AccessEntry, AccessPolicy, Arn, AuthMode, EntryType, Fix, Read,
};
use crate::core::text::{code, codes, shell};

/// The Kubernetes group that `grant` binds to reading aws-auth.
const READERS: &str = "eks-role-auditor";

/// `update-kubeconfig` names the context after the cluster's ARN, which pins account, region and cluster.
fn kubectl(partition: &str, account: &str, region: &str, cluster: &str) -> String {
    format!(
        "kubectl --context {} -n kube-system",
        shell(&format!(
            "arn:{partition}:eks:{region}:{account}:cluster/{cluster}"
        ))
    )
}

/// Takes back the RBAC part of a grant.
pub fn revoke(partition: &str, account: &str, region: &str, cluster: &str) -> String {
    format!(
        "{} delete role,rolebinding {READERS}",
        kubectl(partition, account, region, cluster)
    )
}

impl ClusterView<'_> {
    pub fn eks_command(&self, command: &str) -> Aws {
        Aws::regional(&format!("eks {command}"), &self.region.name).arg("cluster-name", self.name)
    }

    fn entry_command(&self, command: &str, principal: &str) -> Aws {
        self.eks_command(command).arg("principal-arn", principal)
    }

    fn kubectl(&self) -> String {
        kubectl(
            &self.account.partition,
            &self.account.id,
            &self.region.name,
            self.name,
        )
    }

    fn update_kubeconfig(&self) -> String {
        Aws::regional("eks update-kubeconfig", &self.region.name)
            .arg("name", self.name)
            .into()
    }

    pub fn delete_entry(&self, principal: &str) -> String {
        self.entry_command("delete-access-entry", principal).into()
    }

    pub fn associate(&self, principal: &str, policy: &AccessPolicy) -> String {
        let scope = match policy.namespaces.as_slice() {
            [] => "type=cluster".to_owned(),
            namespaces => json!({"type": "namespace", "namespaces": namespaces}).to_string(),
        };
        self.entry_command("associate-access-policy", principal)
            .arg("policy-arn", &policy.arn)
            .arg("access-scope", &scope)
            .into()
    }

    pub fn disassociate(&self, principal: &str, policy: &AccessPolicy) -> String {
        self.entry_command("disassociate-access-policy", principal)
            .arg("policy-arn", &policy.arn)
            .into()
    }

    pub fn auto_node_policy(&self) -> AccessPolicy {
        AccessPolicy::for_cluster(&self.account.partition, AUTO_NODE_POLICY)
    }

    /// Changes the authentication mode, and waits for it.
    pub fn switch_mode(&self, mode: AuthMode) -> [String; 2] {
        let command =
            |command: &str| Aws::regional(command, &self.region.name).arg("name", self.name);
        let update = command("eks update-cluster-config").arg(
            "access-config",
            &format!("authenticationMode={}", mode.name()),
        );
        [update.into(), command("eks wait cluster-active").into()]
    }

    pub fn create_node_entry(&self, role_arn: &str, need: Need) -> Vec<String> {
        let create = self
            .entry_command("create-access-entry", role_arn)
            .arg("type", need.entry_type().as_ref())
            .into();
        std::iter::once(create)
            .chain(
                (need == Need::AutoMode)
                    .then(|| self.associate(role_arn, &self.auto_node_policy())),
            )
            .collect()
    }

    /// Deletes an entry and makes it again as it was, for the role that now has the name.
    pub fn recreate_entry(&self, principal: &str, role_arn: &str, entry: &AccessEntry) -> Fix {
        let mut create = self
            .entry_command("create-access-entry", role_arn)
            .arg("type", entry.kind.as_ref());
        if entry.kind == EntryType::Standard {
            // EKS chooses the same default username again, and refuses it as a custom one.
            if let Some(username) = entry
                .username
                .as_deref()
                .filter(|name| !name.starts_with("arn:"))
            {
                create = create.arg("username", username);
            }
            if !entry.groups.is_empty() {
                create = create.arg("kubernetes-groups", &json!(entry.groups).to_string());
            }
        }
        let Some(policies) = entry.policies.found() else {
            return Fix::by_hand(
                "Note the entry's access policies, which could not be read, then delete it and create it again.",
            );
        };
        let policies = policies
            .iter()
            .map(|policy| self.associate(role_arn, policy));
        let commands = [self.delete_entry(principal), create.into()]
            .into_iter()
            .chain(policies);
        Fix::new(
            "Delete the access entry and create it again, so that it binds to the present role.",
            commands,
        )
    }

    /// Gives a role that has no identity the one that its nodes need.
    pub fn map_node_role(&self, role_arn: &str, need: Need) -> Fix {
        if self
            .eks()
            .is_some_and(|cluster| cluster.mode.reads_entries())
        {
            let summary = format!(
                "Create an access entry of type `{}` for the role.",
                need.entry_type()
            );
            return Fix::new(summary, self.create_node_entry(role_arn, need));
        }
        self.add_row(&need.mapping(role_arn))
    }

    fn add_row(&self, mapping: &Mapping) -> Fix {
        let unread = AwsAuth::default();
        let edit = self.aws_auth.as_ref().unwrap_or(&unread).add_row(mapping);
        let summary = match &edit {
            Some(_) => "Add the role's row to aws-auth.".to_owned(),
            None => format!(
                "Mend `mapRoles` so that it holds a row with rolearn {}, username {} and groups {}.",
                code(&mapping.arn),
                code(&mapping.username),
                codes(&mapping.groups)
            ),
        };
        edit_aws_auth(Some(self), &summary, |_| edit)
    }

    /// What lets a role read aws-auth and nothing else.
    pub fn grant(&self, role_arn: &str) -> Fix {
        let kubectl = self.kubectl();
        let rbac = [
            self.update_kubeconfig(),
            format!(
                "{kubectl} create role {READERS} --verb=get --resource=configmaps --resource-name=aws-auth"
            ),
            format!("{kubectl} create rolebinding {READERS} --role={READERS} --group={READERS}"),
        ];
        let fix = Fix::new(
            format!("Let the group `{READERS}` read aws-auth, and put the role in that group."),
            rbac,
        );
        let with_readers = |groups: &[String]| -> Vec<String> {
            groups
                .iter()
                .filter(|group| *group != READERS)
                .cloned()
                .chain([READERS.to_owned()])
                .collect()
        };
        let entry = |command: &str, principal: &str, groups: &[String]| {
            Fix::new(
                "",
                [self
                    .entry_command(command, principal)
                    .arg(
                        "kubernetes-groups",
                        &json!(with_readers(groups)).to_string(),
                    )
                    .into()],
            )
        };
        let mut membership = match self.identity(role_arn) {
            Identity::Entry(held, principal) => {
                entry("update-access-entry", principal, &held.groups)
            }
            // A new entry would win over the row, and take away what the row grants.
            Identity::Row(found) => edit_aws_auth(Some(self), "", |cluster| {
                let mapping = Mapping {
                    groups: with_readers(&found.row.mapping.groups),
                    ..found.row.mapping.clone()
                };
                cluster
                    .aws_auth
                    .as_ref()?
                    .replace_rows(&[found], Some(&mapping))
            }),
            _ if self
                .eks()
                .is_some_and(|cluster| cluster.mode.reads_entries()) =>
            {
                entry("create-access-entry", role_arn, &[])
            }
            _ => {
                let arn = Arn::role(role_arn)
                    .map_or_else(|| role_arn.to_owned(), |arn| arn.without_path());
                self.add_row(&Mapping {
                    arn,
                    username: READERS.to_owned(),
                    groups: with_readers(&[]),
                })
            }
        };
        membership
            .commands
            .retain(|command| *command != self.update_kubeconfig());
        fix.then(membership)
    }
}

/// A fix that changes aws-auth: by the edit if there is a safe one, or else in an editor. A manifest has no cluster.
pub fn edit_aws_auth(
    cluster: Option<&ClusterView>,
    summary: &str,
    edit: impl FnOnce(&ClusterView) -> Option<Edit>,
) -> Fix {
    let Some(cluster) = cluster else {
        return Fix::by_hand(summary);
    };
    let kubectl = cluster.kubectl();
    let mut fix = Fix::new(summary, [cluster.update_kubeconfig()]);
    if cluster
        .eks()
        .and_then(|eks| eks.aws_auth.as_ref())
        .is_some_and(Read::is_absent)
    {
        fix.commands
            .push(format!("{kubectl} create configmap aws-auth"));
    }
    // `replace` sends the resourceVersion that `get` saw, so a concurrent change is not overwritten.
    fix.commands.push(match edit(cluster) {
        Some(edit) => {
            format!(
                "{kubectl} get configmap aws-auth -o json | jq {} | {kubectl} replace -f -",
                shell(&edit.program)
            )
        }
        None => format!("{kubectl} edit configmap aws-auth"),
    });
    let tool = |manager: &&String| {
        let tools = [
            "terraform",
            "hashicorp",
            "opentofu",
            "pulumi",
            "helm",
            "argocd",
            "kustomize",
            "crossplane",
            "cdk",
        ];
        tools
            .iter()
            .any(|tool| manager.to_ascii_lowercase().contains(tool))
    };
    if let Some(manager) = cluster
        .aws_auth
        .iter()
        .flat_map(|aws_auth| &aws_auth.managers)
        .find(tool)
    {
        fix.summary += &format!(
            " {} manages aws-auth, and its next apply will undo this: change it there too.",
            code(manager)
        );
    }
    fix
}
