//! Warns of suppressions that do nothing, so that they do not stay in the configuration unnoticed.

use jiff::Timestamp;

use super::console;
use crate::core::audit::Findings;
use crate::core::config::Config;

pub fn warn_of_idle(config: &Config, findings: &Findings) {
    for warning in warnings(config, findings, Timestamp::now()) {
        console::warning(&warning);
    }
}

fn warnings(config: &Config, findings: &Findings, now: Timestamp) -> Vec<String> {
    let mut warnings = Vec::new();
    for suppression in &config.suppress {
        let is_used = findings
            .suppressed
            .iter()
            .any(|suppressed| suppression.matches(&suppressed.finding));
        if suppression.has_expired(now) {
            warnings.push(format!("{} has expired", suppression.name()));
        } else if !is_used {
            warnings.push(format!("{} matches nothing", suppression.name()));
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::demo;
    use crate::core::audit;

    const CONFIG: &str = r#"
        [[suppress]]
        rule = "malformed-role-name"
        reason = "in use"

        [[suppress]]
        rule = "malformed-role-name"
        reason = "old"
        until = 2020-01-01

        [[suppress]]
        rule = "malformed-role-name"
        role = "no-such-role"
        reason = "idle"
    "#;

    #[test]
    fn expired_and_unused_suppressions_are_named() {
        let config: Config = toml::from_str(CONFIG).unwrap();
        let snapshot = demo::sample().unwrap();
        let report = audit::snapshot(&snapshot, &config, snapshot.taken_at);
        assert_eq!(
            warnings(&config, &report.findings, snapshot.taken_at),
            [
                "the suppression of `malformed-role-name` (`old`) has expired",
                "the suppression of `malformed-role-name` (`idle`) matches nothing",
            ]
        );
    }
}
