//! How bad a finding is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

// The variants have no doc comments because those would become part of `--help` and of the
// configuration's schema.
#[derive(
    Debug,
    Display,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    // Untidy.
    #[default]
    Low,
    // A trap that has not sprung.
    Medium,
    // Part of the cluster is broken or exposed, or will be at the next scale-up.
    High,
    // Nodes cannot join, or will drop out.
    Critical,
}
