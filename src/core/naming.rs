//! The patterns that the configuration says role names must match.

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

// Doc comments here become part of `docs/config.schema.json`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Naming {
    pub roles: Roles,
    /// A regular expression. Anchor it with ^ and $ to match the whole name.
    #[serde(deserialize_with = "deserialize_pattern")]
    #[schemars(with = "String")]
    pub pattern: Regex,
}

/// The roles to which a pattern applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Roles {
    Node,
    All,
}

fn deserialize_pattern<'de, D: Deserializer<'de>>(input: D) -> Result<Regex, D::Error> {
    let pattern = String::deserialize(input)?;
    Regex::new(&pattern)
        .map_err(|error| Error::custom(format!("not a regular expression: {error}")))
}
