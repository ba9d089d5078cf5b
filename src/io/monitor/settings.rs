//! The function's environment variables.

use std::path::PathBuf;

use jiff::SignedDuration;

use crate::core::config::Config;
use crate::core::model::ClusterGlobs;
use crate::core::text::code;
use crate::io::collect::organization::{Choice, Reach};
use crate::io::files;

pub struct Settings {
    pub findings_topic: Option<String>,
    pub alerts_topic: Option<String>,
    pub table: Option<String>,
    pub queue_url: Option<String>,
    pub settle: SignedDuration,
    pub reach: Reach,
    pub member_role: Option<String>,
    pub config: Config,
}

/// A template passes an unset parameter as an empty string.
fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

fn words(name: &str) -> Vec<String> {
    variable(name)
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

impl Settings {
    /// `config` takes the place of `AUDITOR_CONFIG`.
    pub fn from_environment(config: Option<PathBuf>) -> Result<Self, String> {
        let settle = variable("AUDITOR_SETTLE_SECONDS").map_or(Ok(30), |text| {
            let seconds = text.parse::<u16>().ok().filter(|&seconds| seconds <= 900);
            seconds.ok_or_else(|| {
                format!(
                    "AUDITOR_SETTLE_SECONDS: {} is not a number from 0 to 900",
                    code(&text)
                )
            })
        })?;
        // A relative path is beside the binary, where Lambda starts it.
        let config = config.or_else(|| variable("AUDITOR_CONFIG").map(PathBuf::from));
        Ok(Self {
            findings_topic: variable("AUDITOR_FINDINGS_TOPIC_ARN"),
            alerts_topic: variable("AUDITOR_ALERTS_TOPIC_ARN"),
            table: variable("AUDITOR_TABLE"),
            queue_url: variable("AUDITOR_QUEUE_URL"),
            settle: SignedDuration::from_secs(settle.into()),
            reach: Reach {
                accounts: Choice::accounts(&words("AUDITOR_ACCOUNTS"))
                    .map_err(|problem| format!("AUDITOR_ACCOUNTS: {problem}"))?,
                regions: Choice::regions(&words("AUDITOR_REGIONS"))
                    .map_err(|problem| format!("AUDITOR_REGIONS: {problem}"))?,
                cluster_globs: ClusterGlobs(words("AUDITOR_CLUSTERS")),
            },
            member_role: variable("AUDITOR_MEMBER_ROLE"),
            config: files::read_config(config.as_deref()).map_err(|error| error.to_string())?,
        })
    }
}
