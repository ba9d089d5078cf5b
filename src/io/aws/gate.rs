//! Every AWS call passes a gate, which bounds concurrency and turns errors into failures that name the permission.
//!
//! The SDK retries throttling with backoff. A call keeps its place while it waits, so a throttled service sees fewer calls.

use std::error::Error;

use aws_smithy_async::future::pagination_stream::PaginationStream;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use tokio::sync::Semaphore;

use crate::core::model::{Call, Failure, FailureKind};
use crate::core::text::shorten;

type Answer<T, E> = Result<T, SdkError<E, HttpResponse>>;

pub struct Gate(Semaphore);

impl Gate {
    pub fn new(at_once: usize) -> Self {
        Self(Semaphore::new(at_once))
    }

    pub async fn call<T, E, F>(&self, call: Call, send: impl FnOnce() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Answer<T, E>>,
        E: ProvideErrorMetadata + Error + 'static,
    {
        let _place = self.0.acquire().await;
        // The SDK's futures are large, so only calls in flight have one.
        Box::pin(send())
            .await
            .map_err(|error| failure(call, &error))
    }

    /// The items of every page.
    pub async fn list<P, E, I: IntoIterator>(
        &self,
        call: Call,
        pages: PaginationStream<Answer<P, E>>,
        mut items: impl FnMut(P) -> I,
    ) -> Result<Vec<I::Item>, Failure>
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let mut all = Vec::new();
        let take = |page| {
            all.extend(items(page));
            true
        };
        self.pages(call, pages, take).await.map(|()| all)
    }

    /// Hands over page after page while `wants_more` says so.
    pub async fn pages<P, E>(
        &self,
        call: Call,
        mut pages: PaginationStream<Answer<P, E>>,
        mut wants_more: impl FnMut(P) -> bool,
    ) -> Result<(), Failure>
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let _place = self.0.acquire().await;
        while let Some(page) = pages.next().await {
            if !wants_more(page.map_err(|error| failure(call.clone(), &error))?) {
                break;
            }
        }
        Ok(())
    }
}

pub(super) fn failure<E: ProvideErrorMetadata + Error + 'static>(
    call: Call,
    error: &SdkError<E, HttpResponse>,
) -> Failure {
    let Some(service) = error.as_service_error() else {
        let silent = matches!(
            error,
            SdkError::TimeoutError(_) | SdkError::DispatchFailure(_)
        );
        return Failure::new(
            call,
            if silent {
                FailureKind::Unreachable
            } else {
                FailureKind::Other
            },
            causes(error),
        );
    };
    let (code, message) = (
        service.code().unwrap_or_default(),
        service.message().unwrap_or_default(),
    );
    let status = error
        .raw_response()
        .map_or(0, |response| response.status().as_u16());
    let kind = match code {
        "NoSuchEntity" | "ResourceNotFoundException" => FailureKind::NotFound,
        _ if code.starts_with("InvalidLaunchTemplate") && code.contains("NotFound") => {
            FailureKind::NotFound
        }
        // CloudFormation has one code for everything.
        "ValidationError"
            if message.contains("does not exist") || message.contains("is not imported") =>
        {
            FailureKind::NotFound
        }
        _ if code.contains("Throttl") || code == "RequestLimitExceeded" || status == 429 => {
            FailureKind::Throttled
        }
        _ if code.contains("AccessDenied")
            || code == "UnauthorizedOperation"
            || code == "AuthorizationError" =>
        {
            FailureKind::Denied
        }
        _ => FailureKind::Other,
    };
    let code = if code.is_empty() {
        format!("HTTP {status}")
    } else {
        code.to_owned()
    };
    Failure::new(call, kind, shorten(&format!("{code}: {message}"), 1000))
}

/// An error and its causes, on one line.
pub fn causes(error: &(dyn Error + 'static)) -> String {
    let mut parts: Vec<String> = std::iter::successors(Some(error), |&error| error.source())
        .map(ToString::to_string)
        .collect();
    parts.dedup();
    parts.join(": ")
}
