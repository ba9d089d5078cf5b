//! The outcome of a read, which keeps "not there" apart from "could not look".

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Call;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Read<T> {
    Found(T),
    Absent,
    Unreadable(Failure),
}

impl<T> Read<T> {
    pub fn found(&self) -> Option<&T> {
        if let Self::Found(value) = self {
            Some(value)
        } else {
            None
        }
    }

    pub fn found_mut(&mut self) -> Option<&mut T> {
        if let Self::Found(value) = self {
            Some(value)
        } else {
            None
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Unreadable(failure) = self {
            Some(failure)
        } else {
            None
        }
    }

    /// The outcome without the value.
    pub fn outcome(&self) -> Read<()> {
        match self {
            Self::Found(_) => Read::Found(()),
            Self::Absent => Read::Absent,
            Self::Unreadable(failure) => Read::Unreadable(failure.clone()),
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

impl<T> Read<BTreeMap<String, Read<T>>> {
    /// Of the listing, or of its items.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.failure().into_iter().chain(
            self.found()
                .into_iter()
                .flat_map(|items| items.values().filter_map(Read::failure)),
        )
    }
}

impl<T> From<Result<T, Failure>> for Read<T> {
    fn from(result: Result<T, Failure>) -> Self {
        match result {
            Ok(value) => Self::Found(value),
            Err(failure) if failure.kind == FailureKind::NotFound => Self::Absent,
            Err(failure) => Self::Unreadable(failure),
        }
    }
}

/// A call that did not answer the question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{call} failed: {message}")]
pub struct Failure {
    pub call: Call,
    pub kind: FailureKind,
    pub message: String,
    /// The role that a cluster refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
}

impl Failure {
    pub fn new(call: Call, kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            call,
            kind,
            message: message.into(),
            caller: None,
        }
    }

    pub fn is_scp_denial(&self) -> bool {
        self.kind == FailureKind::Denied && self.message.contains("service control policy")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    NotFound,
    Denied,
    /// Kubernetes' 401: the cluster does not know the caller.
    Unauthorized,
    Throttled,
    Unreachable,
    /// A planned value that only `terraform apply` will settle.
    UnknownUntilApply,
    Other,
}
