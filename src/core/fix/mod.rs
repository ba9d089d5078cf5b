//! The commands that fixes are made of. They are for a person to paste; the auditor runs none.

pub mod cluster;
pub mod role;

use std::fmt;

use crate::core::text::shell;

/// An AWS CLI command, quoted for the shell.
pub struct Aws(String);

impl Aws {
    /// For IAM, which has no regions.
    pub fn global(command: &str) -> Self {
        Self(format!("aws {command}"))
    }

    pub fn regional(command: &str, region: &str) -> Self {
        Self::global(command).arg("region", region)
    }

    pub fn arg(self, flag: &str, value: &str) -> Self {
        // The CLI would take a value that starts with a hyphen for the next flag.
        Self(format!(
            "{} --{flag}{}{}",
            self.0,
            if value.starts_with('-') { "=" } else { " " },
            shell(value)
        ))
    }

    /// Appends text that is already fit for the shell.
    pub fn raw(self, text: &str) -> Self {
        Self(format!("{} {text}", self.0))
    }
}

impl fmt::Display for Aws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<Aws> for String {
    fn from(command: Aws) -> Self {
        command.0
    }
}
