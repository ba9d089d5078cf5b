//! Turns the SDK's errors into failures, which keep "not found" apart from "could not look".

use std::error::Error;
use std::iter;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;

use crate::core::model::{Call, Failure, FailureKind};
use crate::core::text::shorten;

const MAX_MESSAGE_LENGTH: usize = 1000;
const TOO_MANY_REQUESTS: u16 = 429;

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
            "NoSuchEntity" | "ResourceNotFoundException" => true,
            // CloudFormation has this one code for everything, so only the message tells.
            "ValidationError" => {
                self.message.contains("does not exist") || self.message.contains("is not imported")
            }
            code => code.starts_with("InvalidLaunchTemplate") && code.contains("NotFound"),
        }
    }

    fn is_throttling(&self) -> bool {
        self.code.contains("Throttl")
            || self.code == "RequestLimitExceeded"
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
