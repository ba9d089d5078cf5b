//! Spells out one call of the AWS CLI.

use std::fmt;

use crate::core::text::shell;

/// A call of the AWS CLI, with every value quoted for the shell.
pub(super) struct AwsCli(String);

impl AwsCli {
    /// For IAM, which has no regions.
    pub fn iam(operation: &str) -> Self {
        Self(format!("aws iam {operation}"))
    }

    pub fn regional(service: &str, operation: &str, region: &str) -> Self {
        Self(format!("aws {service} {operation}")).flag("region", region)
    }

    pub fn flag(self, name: &str, value: &str) -> Self {
        // The CLI would take a separate word that starts with a hyphen for the next flag.
        let separator = if value.starts_with('-') { "=" } else { " " };
        Self(format!("{self} --{name}{separator}{}", shell(value)))
    }

    /// A flag that takes several values.
    pub fn flag_with_list(self, name: &str, values: &[&str]) -> Self {
        let mut text = format!("{self} --{name}");
        for value in values {
            text.push(' ');
            text.push_str(&shell(value));
        }
        Self(text)
    }

    /// A flag whose value is what another shell command prints.
    pub fn flag_from_output(self, name: &str, command: &str) -> Self {
        Self(format!("{self} --{name} \"$({command})\""))
    }
}

impl fmt::Display for AwsCli {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
