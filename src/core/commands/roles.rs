//! Commands for IAM roles and instance profiles.

use serde_json::{Value, json};

use super::aws_cli::AwsCli;
use super::{Command, Commands};
use crate::core::model::{Arn, ProfileName, RoleDefinition, RoleName};
use crate::core::text::shell;

impl Commands<'_> {
    /// Attaches one of AWS's managed policies.
    pub fn attach_policy(self, role: &RoleName, policy_name: &str) -> Command {
        let arn = format!(
            "arn:{}:iam::aws:policy/{policy_name}",
            self.account.partition
        );
        self.change_iam(on_role("attach-role-policy", role).flag("policy-arn", &arn))
            .needed_once()
    }

    /// Writes an inline policy, in place of any that has this name.
    pub fn put_policy(self, role: &RoleName, policy_name: &str, statements: &Value) -> Command {
        let policy = json!({"Version": "2012-10-17", "Statement": statements});
        let put = on_role("put-role-policy", role)
            .flag("policy-name", policy_name)
            .flag("policy-document", &policy.to_string());
        self.change_iam(put)
    }

    /// Makes a deleted role again, with its policies. One of the account's own may have been
    /// deleted with it, and the steps then say so and go on.
    pub fn create_role_as_defined(self, definition: &RoleDefinition) -> Vec<Command> {
        let role = definition.name();
        let mut create = on_role("create-role", &role);
        if let Some(arn) = Arn::role(&definition.arn).filter(Arn::has_path) {
            create = create.flag("path", arn.path());
        }
        create = create.flag("assume-role-policy-document", &definition.trust);
        if let Some(boundary) = &definition.boundary {
            create = create.flag("permissions-boundary", boundary);
        }
        let create = self
            .change_iam(create)
            .skippable_if_found(on_role("get-role", &role));

        let mut steps = vec![create];
        for arn in &definition.attached {
            steps.push(self.attach_if_it_exists(&role, arn));
        }
        for (name, document) in &definition.inline {
            let put = on_role("put-role-policy", &role)
                .flag("policy-name", name)
                .flag("policy-document", document);
            steps.push(self.change_iam(put));
        }
        steps
    }

    fn attach_if_it_exists(self, role: &RoleName, policy_arn: &str) -> Command {
        let attach = on_role("attach-role-policy", role).flag("policy-arn", policy_arn);
        if Arn::parse(policy_arn).is_some_and(|arn| arn.account == "aws") {
            return self.change_iam(attach).needed_once();
        }
        let look = AwsCli::iam("get-policy").flag("policy-arn", policy_arn);
        let warning = shell(&format!("Not attached: {policy_arn}"));
        self.change_iam(format!(
            "if {look} >/dev/null; then\n  {attach}\nelse\n  echo {warning} >&2\nfi"
        ))
    }

    /// Prints a role's definition and the names of its policies.
    pub fn show_role(self, role: &RoleName) -> [Command; 3] {
        [
            "get-role",
            "list-attached-role-policies",
            "list-role-policies",
        ]
        .map(|operation| Command::reading(on_role(operation, role)))
    }

    pub fn delete_role(self, role: &RoleName) -> Command {
        self.change_iam(on_role("delete-role", role))
    }

    pub fn create_profile(self, profile: &ProfileName) -> Command {
        self.change_iam(on_profile("create-instance-profile", profile))
            .skippable_if_found(on_profile("get-instance-profile", profile))
    }

    pub fn add_to_profile(self, role: &RoleName, profile: &ProfileName) -> Command {
        let add =
            on_role("add-role-to-instance-profile", role).flag("instance-profile-name", profile);
        let holds_role = on_profile("get-instance-profile", profile)
            .answers("InstanceProfile.Roles[0].RoleName", role);
        self.change_iam(add).skippable_if(&holds_role)
    }

    pub fn remove_from_profile(self, role: &RoleName, profile: &ProfileName) -> Command {
        self.change_iam(
            on_role("remove-role-from-instance-profile", role)
                .flag("instance-profile-name", profile),
        )
    }
}

pub(super) fn on_role(operation: &str, role: &RoleName) -> AwsCli {
    AwsCli::iam(operation).flag("role-name", role)
}

fn on_profile(operation: &str, profile: &ProfileName) -> AwsCli {
    AwsCli::iam(operation).flag("instance-profile-name", profile)
}
