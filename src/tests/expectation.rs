//! The `expect` of a case: what each of its findings must be.
//!
//! ```yaml
//! expect:
//!   - rule: unmapped-node-role
//!     severity: critical
//!     role: node
//!     mentions: {affected: [general], evidence: [rolearn]}
//! ```

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::readable;

/// Each field that is given must equal the finding's field of that name.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    pub rule: String,
    severity: Option<String>,
    cluster: Option<String>,
    role: Option<String>,
    stack: Option<String>,
    subject: Option<String>,
    /// Pieces of text, by the field of the finding that must hold them.
    #[serde(default)]
    mentions: BTreeMap<Field, Vec<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Field {
    Summary,
    Affected,
    Evidence,
    Location,
    /// The fix's summary or its commands.
    Fix,
}

impl Field {
    fn of<'a>(&self, finding: &'a Value) -> &'a Value {
        match self {
            Self::Summary => &finding["summary"],
            Self::Affected => &finding["affected"],
            Self::Evidence => &finding["evidence"],
            Self::Location => &finding["location"],
            Self::Fix => &finding["fix"],
        }
    }
}

impl Expectation {
    fn is_met_by(&self, finding: &Value) -> bool {
        let exact_fields = [
            ("severity", &self.severity),
            ("cluster", &self.cluster),
            ("role", &self.role),
            ("stack", &self.stack),
            ("subject", &self.subject),
        ];
        for (name, wanted) in exact_fields {
            if let Some(wanted) = wanted
                && finding[name] != *wanted
            {
                return false;
            }
        }
        for (field, pieces) in &self.mentions {
            if !pieces.iter().all(|piece| holds(field.of(finding), piece)) {
                return false;
            }
        }
        finding["rule"] == self.rule
    }
}

/// Whether some string in `value` contains `piece`. The names of keys do not count.
fn holds(value: &Value, piece: &str) -> bool {
    match value {
        Value::String(text) => text.contains(piece),
        Value::Array(items) => items.iter().any(|item| holds(item, piece)),
        Value::Object(fields) => fields.values().any(|field| holds(field, piece)),
        _ => false,
    }
}

/// Pairs each expectation with a finding of its own, and describes what is left on either side.
pub fn mismatches(expectations: &[Expectation], findings: &[Value]) -> Vec<String> {
    let mut problems = Vec::new();
    let mut unpaired = findings.to_vec();
    for expectation in expectations {
        match unpaired
            .iter()
            .position(|finding| expectation.is_met_by(finding))
        {
            Some(position) => {
                unpaired.remove(position);
            }
            None => problems.push(format!(
                "no finding is like this:\n{}",
                readable::yaml(&json!(expectation))
            )),
        }
    }
    for finding in &unpaired {
        problems.push(format!(
            "this finding is not in `expect`:\n{}",
            readable::yaml(finding)
        ));
    }
    problems
}
