//! The TOML configuration. It is read strictly: a mistake in it would silently hide findings.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use wildmatch::WildMatch;

use crate::core::input::{InputError, TextFile};
use crate::core::model::{Finding, Severity};
use crate::core::rules;
use crate::core::text::{code, visible};

/// Configuration of eks-role-auditor.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format. Only 1 exists, and it may be left out.
    #[serde(rename = "version", deserialize_with = "version")]
    #[schemars(with = "u32", range(min = 1, max = 1))]
    _version: (),
    /// The least severity that reaches the alerts topic.
    pub alert_threshold: Severity,
    /// The severity to give each rule's findings instead of its own.
    #[schemars(schema_with = "severities")]
    severity: BTreeMap<RuleId, Severity>,
    /// Findings to set aside.
    pub suppress: Vec<Suppression>,
    /// Patterns that role names must match.
    pub naming: Vec<Naming>,
}

/// Each glob that is given must match.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suppression {
    #[schemars(schema_with = "rule_ids")]
    rule: RuleId,
    account: Option<String>,
    region: Option<String>,
    cluster: Option<String>,
    role: Option<String>,
    stack: Option<String>,
    /// Why; it is shown in the report.
    #[serde(deserialize_with = "reason")]
    pub reason: String,
    /// The last day, in UTC, on which it holds.
    #[serde(default, deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Naming {
    pub roles: Roles,
    /// A regular expression. Anchor it with ^ and $ to match the whole name.
    #[serde(deserialize_with = "pattern")]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RuleId(&'static str);

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let id = String::deserialize(input)?;
        rules::find(&id)
            .map(|rule| Self(rule.id))
            .ok_or_else(|| Error::custom(rules::unknown(&id)))
    }
}

fn version<'de, D: Deserializer<'de>>(input: D) -> Result<(), D::Error> {
    if u32::deserialize(input)? == 1 {
        Ok(())
    } else {
        Err(Error::custom("this release reads only version 1"))
    }
}

fn reason<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Some(String::deserialize(input)?)
        .filter(|text| !text.trim().is_empty())
        .ok_or_else(|| Error::custom("a suppression needs a reason"))
}

fn date<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Date>, D::Error> {
    let text = match toml::Value::deserialize(input)? {
        toml::Value::String(text) => Some(text),
        toml::Value::Datetime(time) => time.date.map(|date| date.to_string()),
        _ => None,
    };
    text.and_then(|text| text.parse().ok())
        .map(Some)
        .ok_or_else(|| Error::custom("expected a date such as 2027-03-01"))
}

fn pattern<'de, D: Deserializer<'de>>(input: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(input)?)
        .map_err(|error| Error::custom(format!("not a regular expression: {error}")))
}

fn rule_ids(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"enum": rules::ALL.iter().map(|rule| rule.id).collect::<Vec<_>>()})
}

fn severities(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let (ids, severity) = (rule_ids(generator), generator.subschema_for::<Severity>());
    schemars::json_schema!({"type": "object", "propertyNames": ids, "additionalProperties": severity})
}

impl Config {
    pub fn parse(input: &TextFile) -> Result<Self, InputError> {
        toml::from_str(&input.text).map_err(|error| {
            let line = crate::core::lines::Lines::new(&input.text)
                .number(error.span().map_or(0, |span| span.start));
            input.error(format!("line {line}: {}", visible(error.message().trim())))
        })
    }

    pub fn json_schema() -> schemars::Schema {
        schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<Self>()
    }

    pub fn severity_of(&self, finding: &Finding) -> Severity {
        self.severity
            .iter()
            .find(|(rule, _)| rule.0 == finding.rule)
            .map_or(finding.severity, |(_, &severity)| severity)
    }

    pub fn suppression_of(&self, finding: &Finding, now: Timestamp) -> Option<&Suppression> {
        self.suppress
            .iter()
            .find(|suppression| !suppression.has_expired(now) && suppression.matches(finding))
    }
}

impl Suppression {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.until
            .is_some_and(|last| TimeZone::UTC.to_datetime(now).date() > last)
    }

    pub fn matches(&self, finding: &Finding) -> bool {
        let fits =
            |glob: &Option<String>, value: &Option<String>, compile: fn(&str) -> WildMatch| {
                glob.as_ref().is_none_or(|glob| {
                    value
                        .as_ref()
                        .is_some_and(|value| compile(glob).matches(value))
                })
            };
        self.rule.0 == finding.rule
            && fits(&self.account, &finding.account, WildMatch::new)
            && fits(&self.region, &finding.region, WildMatch::new)
            && fits(&self.cluster, &finding.cluster, WildMatch::new)
            && fits(&self.stack, &finding.stack, WildMatch::new)
            && fits(&self.role, &finding.role, WildMatch::new_case_insensitive)
    }

    pub fn name(&self) -> String {
        format!(
            "the suppression of `{}` ({})",
            self.rule.0,
            code(&self.reason)
        )
    }
}
