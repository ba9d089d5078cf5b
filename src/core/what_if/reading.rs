//! What a reader makes of a change.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::advice::Advice;
use super::edits::AccountEdit;
use super::secrets::Secrets;
use super::stand_ins::StandIns;
use crate::core::model::{Call, Failure, FailureKind};

/// The ending keeps out `aws-authenticator` and `aws_authorizer`.
static MAPPING_OR_CLASS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new("(?i)aws[-_]?auth([^eo]|$)|maproles|kind\\W{1,8}(ec2)?nodeclass").ok()
});

#[derive(Debug, Default)]
pub struct Reading {
    pub edits: Vec<AccountEdit>,
    /// What the made-up names in the edits stand for.
    pub stand_ins: StandIns,
    /// The resources that could bear on identity, and whose effect is not modelled.
    pub not_judged: Vec<String>,
    pub advice: Vec<Advice>,
    pub secrets: Secrets,
}

impl Reading {
    /// Lists a resource that cannot be read. If its name or its `values` speak of aws-auth or of a
    /// node class, the change's effect is unknown, and the gate does not pass.
    pub fn add_opaque(&mut self, resource: &str, values: &str) {
        self.not_judged.push(resource.to_owned());
        let is_named_as_class = resource
            .to_ascii_lowercase()
            .replace(['-', '_'], "")
            .contains("nodeclass");
        if is_named_as_class || speaks_of_identity(resource) || speaks_of_identity(values) {
            self.edits.push(AccountEdit::Unknown(Failure::new(
                Call::Other(resource.to_owned()),
                FailureKind::NotModelled,
                "its name or its values speak of aws-auth or of a node class",
            )));
        }
    }
}

impl From<Vec<AccountEdit>> for Reading {
    fn from(edits: Vec<AccountEdit>) -> Self {
        Self {
            edits,
            ..Self::default()
        }
    }
}

fn speaks_of_identity(text: &str) -> bool {
    // Most values are long and hold none of the words, which a plain search shows much sooner.
    let lowercase = text.to_ascii_lowercase();
    let may_match = ["auth", "maproles", "class"]
        .iter()
        .any(|word| lowercase.contains(word));
    may_match
        && MAPPING_OR_CLASS
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_themselves_speak_of_identity() {
        for text in [
            "helm_release.aws_auth",
            "AwsAuthManifest",
            "mapRoles: []",
            "kind: EC2NodeClass",
        ] {
            assert!(speaks_of_identity(text), "{text}");
        }
        for text in [
            "aws-authenticator",
            "aws_authorizer",
            "node-class: general",
            "oauth",
        ] {
            assert!(!speaks_of_identity(text), "{text}");
        }
    }
}
