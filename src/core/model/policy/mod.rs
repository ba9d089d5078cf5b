//! IAM policy documents, and what can be said of them without a real request.
//!
//! The evaluation is one-sided: it answers "no" only when no request could make the answer "yes".
//! A condition therefore never weakens an Allow, and always cancels a Deny.

mod statement;
mod stored;
#[cfg(test)]
mod tests;
mod trust;
mod web_identity;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use statement::{Effect, Statement};
use stored::{StoredDocument, Summary};
pub use trust::Trust;
pub use web_identity::{TokenRefusal, WebToken};

use super::Service;

/// What a node calls to pull an image from ECR.
pub const PULL_ACTIONS: [&str; 3] = [GET_TOKEN, GET_IMAGE, GET_LAYER];
/// What a node on EC2 calls to look itself up.
pub const DESCRIBE_INSTANCES: &str = "ec2:DescribeInstances";
/// What the VPC CNI calls to find a node's addresses.
pub const DESCRIBE_INTERFACES: &str = "ec2:DescribeNetworkInterfaces";
/// What the Pod Identity agent calls, as the node's role, for the credentials of a pod.
pub const ASSUME_FOR_POD_IDENTITY: &str = "eks-auth:AssumeRoleForPodIdentity";
pub const ASSUME_ROLE: &str = "sts:AssumeRole";
pub const ASSUME_WITH_WEB_IDENTITY: &str = "sts:AssumeRoleWithWebIdentity";
pub const TAG_SESSION: &str = "sts:TagSession";
const GET_TOKEN: &str = "ecr:GetAuthorizationToken";
const GET_IMAGE: &str = "ecr:BatchGetImage";
const GET_LAYER: &str = "ecr:GetDownloadUrlForLayer";

/// A permissions policy, a permissions boundary or a trust policy.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "StoredDocument", into = "StoredDocument")]
pub struct PolicyDocument {
    content: Content,
    /// The answers given so far, by action. One large policy may serve the roles of hundreds of
    /// clusters, and each new answer takes a parse.
    rulings: RefCell<BTreeMap<String, Ruling>>,
}

#[derive(Debug, Clone, PartialEq)]
enum Content {
    /// Every statement, as the text of a JSON array. An account can have thousands of policies,
    /// of which few are ever evaluated, and text takes the least memory.
    Whole(Box<str>),
    /// Only what it says of five actions. A sweep sends this when whole documents do not fit a
    /// message, and the first release stored nothing else.
    Partial(Vec<Summary>),
    /// It could not be understood, so it may allow anything.
    Opaque,
}

/// What a policy says of one action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ruling {
    /// Some request for the action could be allowed by it.
    pub may_allow: bool,
    /// It denies every request for the action, whatever any policy allows.
    pub denies: bool,
}

impl PolicyDocument {
    /// Reads a document, plain or percent-encoded as IAM returns it.
    pub fn parse(document: &str) -> Self {
        let json = serde_json::from_str::<Value>(document).or_else(|_| {
            let decoded = percent_encoding::percent_decode_str(document).decode_utf8_lossy();
            serde_json::from_str(&decoded)
        });
        match json.as_ref().ok().and_then(|json| json.get("Statement")) {
            Some(statements) => Self::of_statements(statement::one_or_many(statements)),
            None => Self::new(Content::Opaque),
        }
    }

    /// A policy that allows and denies nothing.
    pub fn empty() -> Self {
        Self::of_statements(&[])
    }

    fn new(content: Content) -> Self {
        Self {
            content,
            rulings: RefCell::default(),
        }
    }

    fn of_statements(statements: &[Value]) -> Self {
        Self::new(Content::Whole(Value::from(statements).to_string().into()))
    }

    /// What it says of an action, or `None` if the document is partial and lacks that action.
    pub fn ruling_on(&self, action: &str) -> Option<Ruling> {
        if self.content == Content::Opaque {
            return Some(Ruling {
                may_allow: true,
                denies: false,
            });
        }
        if let Some(&ruling) = self.rulings.borrow().get(action) {
            return Some(ruling);
        }
        let effects = self.effects_on(action)?;
        let ruling = Ruling {
            may_allow: effects.iter().any(|effect| !effect.deny),
            denies: effects.iter().any(|effect| effect.deny),
        };
        self.rulings.borrow_mut().insert(action.to_owned(), ruling);
        Some(ruling)
    }

    /// Reads it as a role's trust policy.
    pub fn as_trust(&self) -> Trust {
        Trust {
            // A partial document always has this action.
            effects: self.effects_on(ASSUME_ROLE).unwrap_or_default(),
            is_opaque: self.content == Content::Opaque,
            admits_web_identity: self.admits_web_identity(),
        }
    }

    /// Whether, as a trust policy, it surely refuses the service this STS action. A partial
    /// document refuses nothing but `sts:AssumeRole`.
    pub fn refuses_service(&self, service: Service, action: &str) -> bool {
        let Some(mut effects) = self.effects_on(action) else {
            return false;
        };
        effects.retain(|effect| trust::is_for(effect, service));
        effects.is_empty() || effects.iter().any(|effect| effect.deny)
    }

    /// Whether, as a trust policy, it has a Deny of this STS action to the service.
    pub fn denies_service(&self, service: Service, action: &str) -> bool {
        let effects = self.effects_on(action).unwrap_or_default();
        effects
            .iter()
            .any(|effect| effect.deny && trust::is_for(effect, service))
    }

    /// Why, as a trust policy, it surely refuses the token. A partial document refuses none.
    pub fn refusal_of(&self, token: &WebToken) -> Option<TokenRefusal> {
        match &self.content {
            Content::Whole(text) => web_identity::refusal_of(&parse_statements(text), token),
            Content::Partial(_) | Content::Opaque => None,
        }
    }

    /// The document as IAM takes it. `None` unless all of it is known.
    pub fn to_json(&self) -> Option<String> {
        match &self.content {
            Content::Whole(text) => {
                Some(format!(r#"{{"Version":"2012-10-17","Statement":{text}}}"#))
            }
            Content::Partial(_) | Content::Opaque => None,
        }
    }

    /// Whether only what it says of five actions was kept.
    pub fn is_partial(&self) -> bool {
        matches!(self.content, Content::Partial(_))
    }

    /// Whether it lets the holders of an OIDC provider's tokens assume the role, as IRSA needs.
    fn admits_web_identity(&self) -> bool {
        match &self.content {
            // Every role of an account is asked, and the first test spares most of them a parse.
            Content::Whole(text) => {
                text.contains("Federated")
                    && parse_statements(text)
                        .iter()
                        .any(|statement| Statement(statement).admits_web_identity())
            }
            Content::Partial(summaries) => stored::admits_web_identity(summaries),
            Content::Opaque => false,
        }
    }

    /// Drops all but five actions, for where a whole document does not fit.
    pub fn make_partial(&mut self) {
        if let Content::Whole(text) = &self.content {
            *self = Self::new(Content::Partial(stored::summarize(&parse_statements(text))));
        }
    }

    /// One item for each statement that bears on the action, or `None` if that is unknown.
    fn effects_on(&self, action: &str) -> Option<Vec<Effect>> {
        match &self.content {
            Content::Whole(text) => {
                let statements = parse_statements(text);
                let effects = statements
                    .iter()
                    .map(Statement)
                    .filter(|statement| statement.bears_on(action))
                    .map(Statement::effect);
                Some(effects.collect())
            }
            Content::Partial(summaries) => stored::effects_on(summaries, action),
            Content::Opaque => None,
        }
    }
}

impl PartialEq for PolicyDocument {
    fn eq(&self, other: &Self) -> bool {
        self.content == other.content
    }
}

impl Default for PolicyDocument {
    fn default() -> Self {
        Self::empty()
    }
}

/// Reads the text of [`Content::Whole`], which this module wrote.
fn parse_statements(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap_or_default()
}
