//! Commands for EKS: clusters, node groups and access entries.

use serde_json::json;

use super::aws_cli::AwsCli;
use super::script::AND_THEN;
use super::{Command, Commands};
use crate::core::model::{ADMIN_POLICY, AccessPolicy, AuthMode, ClusterId, EntryType};

/// The scope of an access policy that applies in every namespace.
const WHOLE_CLUSTER: &str = "type=cluster";

/// What to ask of a new access entry. EKS chooses whatever is left out.
#[derive(Debug, Default)]
pub struct NewEntry<'a> {
    pub kind: Option<EntryType>,
    pub username: Option<&'a str>,
    pub groups: &'a [String],
}

impl Commands<'_> {
    /// Changes the authentication mode, which cannot be undone, and waits until it has changed.
    ///
    /// It waits on the update itself, because the cluster can still be `ACTIVE` before the update
    /// has begun.
    pub fn switch_mode(self, cluster: ClusterId, mode: AuthMode) -> Command {
        let start = update_mode(cluster, mode).keeping("update.id", "update");
        let look = on_cluster("describe-update", cluster)
            .flag_from_variable("update-id", "update")
            .keeping("update.status", "state");
        let lines = [
            start,
            format!("while {look}"),
            "  test \"$state\" = InProgress\ndo sleep 10; done".to_owned(),
            "echo \"Update $update: $state\"".to_owned(),
            "test \"$state\" = Successful".to_owned(),
        ];
        let has_the_mode = on_cluster("describe-cluster", cluster)
            .answers("cluster.accessConfig.authenticationMode", mode.name());
        self.change(cluster.region, lines.join(AND_THEN))
            .skippable_if(&has_the_mode)
    }

    /// The change of mode as a comment, so that pasting the block that holds it does not run it.
    ///
    /// By default zsh takes no comments at its prompt, and runs whatever a line holds in `$(…)`.
    /// So the change stands after `&&`, where the unknown command `#` stops it.
    pub fn switch_mode_commented_out(self, cluster: ClusterId, mode: AuthMode) -> Command {
        Command::standing_alone(format!(
            "# {} && {}",
            self.guard(cluster.region).test(),
            update_mode(cluster, mode)
        ))
    }

    /// Makes the context that the `kubectl` commands name.
    pub fn update_kubeconfig(self, cluster: ClusterId) -> Command {
        Command::reading(on_cluster("update-kubeconfig", cluster))
    }

    pub fn delete_nodegroup(self, cluster: ClusterId, name: &str) -> Command {
        self.change(
            cluster.region,
            within_cluster("delete-nodegroup", cluster).flag("nodegroup-name", name),
        )
    }

    /// It goes on past an entry that exists, since EKS makes some by itself when the mode changes.
    pub fn create_entry(self, cluster: ClusterId, principal: &str, entry: &NewEntry) -> Command {
        self.change(cluster.region, creation(cluster, principal, entry))
            .skippable_if_found(on_entry("describe-access-entry", cluster, principal))
            .unless_done()
    }

    /// Makes whoever runs it an administrator. STS names a role without the path that an entry
    /// needs, so IAM is asked for that.
    pub fn make_caller_an_administrator(self, cluster: ClusterId) -> Command {
        let for_caller = |operation| {
            within_cluster(operation, cluster).flag_from_variable("principal-arn", "me")
        };
        let whole_arn = AwsCli::iam("get-role")
            .flag_from_variable("role-name", "role")
            .keeping("Role.Arn", "me");
        let policy = AccessPolicy::for_cluster(self.account.partition, ADMIN_POLICY);
        let associate = for_caller("associate-access-policy")
            .flag("policy-arn", &policy.arn)
            .flag("access-scope", WHOLE_CLUSTER);
        let lines = [
            AwsCli::regional("sts", "get-caller-identity", cluster.region).keeping("Arn", "me"),
            format!(
                "case $me in (*:assumed-role/*)\n  role=${{me#*/}} && role=${{role%%/*}} &&\n  \
                 {whole_arn}\nesac"
            ),
            format!(
                "if ! {} >/dev/null 2>&1; then\n  {}\nfi",
                for_caller("describe-access-entry"),
                for_caller("create-access-entry")
            ),
            associate.to_string(),
        ];
        self.change(cluster.region, lines.join(AND_THEN))
    }

    /// Deletes the entry of `old_principal`, and creates one for `principal`. They differ if the
    /// role has moved to another path.
    pub fn replace_entry(
        self,
        cluster: ClusterId,
        old_principal: &str,
        principal: &str,
        entry: &NewEntry,
    ) -> Command {
        let lines = [
            self.delete_entry(cluster, old_principal).text,
            creation(cluster, principal, entry).to_string(),
        ];
        let replace = self.change(cluster.region, lines.join(AND_THEN));
        if old_principal == principal {
            // A second run replaces the new entry with one just like it.
            return replace;
        }
        replace.skippable_if_found(on_entry("describe-access-entry", cluster, principal))
    }

    /// Replaces the username and all the groups of an entry. Without a username, EKS goes back to
    /// its default one.
    pub fn update_entry(
        self,
        cluster: ClusterId,
        principal: &str,
        username: Option<&str>,
        groups: &[String],
    ) -> Command {
        let mut update = on_entry("update-access-entry", cluster, principal);
        if let Some(username) = username {
            update = update.flag("username", username);
        }
        self.change(
            cluster.region,
            update.flag("kubernetes-groups", &json!(groups).to_string()),
        )
    }

    pub fn delete_entry(self, cluster: ClusterId, principal: &str) -> Command {
        self.change(
            cluster.region,
            on_entry("delete-access-entry", cluster, principal),
        )
    }

    pub fn associate(self, cluster: ClusterId, principal: &str, policy: &AccessPolicy) -> Command {
        let scope = if policy.namespaces.is_empty() {
            WHOLE_CLUSTER.to_owned()
        } else {
            json!({"type": "namespace", "namespaces": policy.namespaces}).to_string()
        };
        let associate = on_entry("associate-access-policy", cluster, principal)
            .flag("policy-arn", &policy.arn)
            .flag("access-scope", &scope);
        self.change(cluster.region, associate)
    }

    pub fn disassociate(
        self,
        cluster: ClusterId,
        principal: &str,
        policy: &AccessPolicy,
    ) -> Command {
        self.change(
            cluster.region,
            on_entry("disassociate-access-policy", cluster, principal)
                .flag("policy-arn", &policy.arn),
        )
    }
}

fn creation(cluster: ClusterId, principal: &str, entry: &NewEntry) -> AwsCli {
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
    create
}

fn update_mode(cluster: ClusterId, mode: AuthMode) -> AwsCli {
    let setting = format!("authenticationMode={}", mode.name());
    on_cluster("update-cluster-config", cluster).flag("access-config", &setting)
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
