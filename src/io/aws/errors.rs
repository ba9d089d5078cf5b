//! Turns the SDK's errors into failures, which keep "not found" apart from "could not look".

use std::error::Error;
use std::iter;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use serde_json::Value;

use crate::core::model::{Call, Failure, FailureKind};
use crate::core::text::shorten;

const MAX_MESSAGE_LENGTH: usize = 1000;
const TOO_MANY_REQUESTS: u16 = 429;
/// The codes for a rate limit, beside those that have `Throttl` in them.
const OTHER_THROTTLING_CODES: [&str; 3] = [
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "TooManyRequestsException",
];

pub fn out_of_time(call: Call) -> Failure {
    let message = "time ran out before the call could be finished";
    Failure::new(call, FailureKind::OutOfTime, message)
}

pub(super) fn is_server_error<E>(error: &SdkError<E, HttpResponse>) -> bool {
    let response = error.raw_response();
    response.is_some_and(|response| response.status().is_server_error())
}

/// Whether a response, which the SDK has not parsed yet, is a refusal for the rate.
pub(super) fn is_throttling_response(response: &HttpResponse) -> bool {
    if response.status().is_success() {
        return false;
    }
    let refusal = Refusal {
        status: response.status().as_u16(),
        code: &error_code(response).unwrap_or_default(),
        message: "",
    };
    refusal.is_throttling()
}

/// Each of AWS's protocols has its own place for the code. In JSON it may come with a namespace.
fn error_code(response: &HttpResponse) -> Option<String> {
    if let Some(code) = response.headers().get("x-amzn-errortype") {
        return Some(code.to_owned());
    }
    let body = str::from_utf8(response.body().bytes()?).ok()?;
    if let Ok(json) = serde_json::from_str::<Value>(body) {
        let code = json["__type"].as_str().or(json["code"].as_str())?;
        return Some(code.to_owned());
    }
    let (_, from_code) = body.split_once("<Code>")?;
    let (code, _) = from_code.split_once("</Code>")?;
    Some(code.to_owned())
}

pub(super) fn to_failure<E>(call: Call, error: &SdkError<E, HttpResponse>) -> Failure
where
    E: ProvideErrorMetadata + Error + 'static,
{
    match error {
        SdkError::ServiceError(response) => {
            let refusal = Refusal {
                status: response.raw().status().as_u16(),
                code: response.err().code().unwrap_or_default(),
                message: response.err().message().unwrap_or_default(),
            };
            Failure::new(call, refusal.kind(), refusal.text())
        }
        SdkError::TimeoutError(_) | SdkError::DispatchFailure(_) => {
            Failure::new(call, FailureKind::Unreachable, causes(error))
        }
        _ => Failure::new(call, FailureKind::Other, causes(error)),
    }
}

/// An error that a service sent. The services use different codes for the same thing.
struct Refusal<'a> {
    status: u16,
    code: &'a str,
    message: &'a str,
}

impl Refusal<'_> {
    fn kind(&self) -> FailureKind {
        if self.is_not_found() {
            FailureKind::NotFound
        } else if self.is_throttling() {
            FailureKind::Throttled
        } else if self.is_denial() {
            FailureKind::Denied
        } else {
            FailureKind::Other
        }
    }

    fn is_not_found(&self) -> bool {
        match self.code {
            "ChangeSetNotFound" | "NoSuchEntity" | "ResourceNotFoundException" => true,
            // CloudFormation has this one code for everything, so only the message tells.
            "ValidationError" => {
                self.message.contains("does not exist") || self.message.contains("is not imported")
            }
            code => code.starts_with("InvalidLaunchTemplate") && code.contains("NotFound"),
        }
    }

    fn is_throttling(&self) -> bool {
        self.code.contains("Throttl")
            || OTHER_THROTTLING_CODES
                .iter()
                .any(|code| self.code.contains(code))
            || self.status == TOO_MANY_REQUESTS
    }

    fn is_denial(&self) -> bool {
        self.code.contains("AccessDenied")
            || self.code == "UnauthorizedOperation"
            || self.code == "AuthorizationError"
    }

    fn text(&self) -> String {
        let text = if self.code.is_empty() {
            format!("HTTP {}: {}", self.status, self.message)
        } else {
            format!("{}: {}", self.code, self.message)
        };
        shorten(&text, MAX_MESSAGE_LENGTH)
    }
}

/// An error and its causes, on one line.
pub fn causes(error: &(dyn Error + 'static)) -> String {
    let mut parts: Vec<String> = iter::successors(Some(error), |&error| error.source())
        .map(ToString::to_string)
        .collect();
    parts.dedup();
    parts.join(": ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(code: &str, message: &str) -> FailureKind {
        let refusal = Refusal {
            status: 400,
            code,
            message,
        };
        refusal.kind()
    }

    #[test]
    fn throttling_is_known_in_every_protocol_and_only_by_its_code() {
        let is_throttling = |status: u16, body: &str| {
            is_throttling_response(&HttpResponse::new(status.try_into().unwrap(), body.into()))
        };
        assert!(is_throttling(429, ""));
        assert!(is_throttling(400, "<Error><Code>Throttling</Code></Error>"));
        assert!(is_throttling(503, "<Code>RequestLimitExceeded</Code>"));
        assert!(is_throttling(
            400,
            r#"{"__type": "a.b#TooManyRequestsException"}"#
        ));
        assert!(!is_throttling(
            404,
            "<Code>NoSuchEntity</Code> role Throttling"
        ));
        assert!(!is_throttling(200, "<Code>Throttling</Code>"));
    }

    #[test]
    fn only_the_message_tells_that_a_stack_is_absent() {
        let absent = kind_of("ValidationError", "Stack with id nodes does not exist");
        assert_eq!(absent, FailureKind::NotFound);

        let malformed = kind_of("ValidationError", "1 validation error detected");
        assert_eq!(malformed, FailureKind::Other);
    }

    #[test]
    fn a_malformed_launch_template_id_is_not_an_absent_template() {
        let absent = kind_of("InvalidLaunchTemplateId.NotFound", "");
        assert_eq!(absent, FailureKind::NotFound);

        let malformed = kind_of("InvalidLaunchTemplateId.Malformed", "");
        assert_eq!(malformed, FailureKind::Other);
    }

    #[test]
    fn an_error_without_a_code_goes_by_its_status() {
        let refusal = Refusal {
            status: TOO_MANY_REQUESTS,
            code: "",
            message: "slow down",
        };
        assert_eq!(refusal.kind(), FailureKind::Throttled);
        assert_eq!(refusal.text(), "HTTP 429: slow down");
    }
}
