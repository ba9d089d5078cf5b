//! Limits how many AWS calls run at a time, and turns their errors into failures that name the
//! permission.

use std::error::Error;

use aws_smithy_async::future::pagination_stream::PaginationStream;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use tokio::sync::Semaphore;

use super::errors::to_failure;
use crate::core::model::{Call, Failure};

/// What the SDK returns for one call, or for one page of a listing.
type SdkResult<T, E> = Result<T, SdkError<E, HttpResponse>>;

/// Lets a fixed number of calls through at a time.
///
/// The SDK retries a throttled call with backoff. The call keeps its permit while it waits, so a
/// service that throttles gets fewer calls.
pub struct Gate {
    permits: Semaphore,
}

impl Gate {
    pub fn new(at_once: usize) -> Self {
        Self {
            permits: Semaphore::new(at_once),
        }
    }

    /// Makes one call. `send` runs only when it is the call's turn.
    pub async fn call<T, E, F>(&self, call: Call, send: impl FnOnce() -> F) -> Result<T, Failure>
    where
        F: Future<Output = SdkResult<T, E>>,
        E: ProvideErrorMetadata + Error + 'static,
    {
        let _permit = self.permits.acquire().await;
        // The SDK's futures are large. Making and boxing one here means that only the calls in
        // flight have one, and not all those that wait.
        Box::pin(send())
            .await
            .map_err(|error| to_failure(call, &error))
    }

    /// The items of every page. `items_of` gets each page as it arrives, so that only what it
    /// returns stays in memory.
    pub async fn list<Page, E, Items>(
        &self,
        call: Call,
        pages: PaginationStream<SdkResult<Page, E>>,
        mut items_of: impl FnMut(Page) -> Items,
    ) -> Result<Vec<Items::Item>, Failure>
    where
        E: ProvideErrorMetadata + Error + 'static,
        Items: IntoIterator,
    {
        let mut items = Vec::new();
        self.each_page(call, pages, |page| items.extend(items_of(page)))
            .await?;
        Ok(items)
    }

    /// Hands every page to `take` as it arrives.
    pub async fn each_page<Page, E>(
        &self,
        call: Call,
        pages: PaginationStream<SdkResult<Page, E>>,
        mut take: impl FnMut(Page),
    ) -> Result<(), Failure>
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        self.pages(call, pages, |page| {
            take(page);
            true
        })
        .await
    }

    /// Hands each page to `wants_more`, and asks for the next only if that returns true.
    pub async fn pages<Page, E>(
        &self,
        call: Call,
        mut pages: PaginationStream<SdkResult<Page, E>>,
        mut wants_more: impl FnMut(Page) -> bool,
    ) -> Result<(), Failure>
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let _permit = self.permits.acquire().await;
        while let Some(result) = pages.next().await {
            let page = result.map_err(|error| to_failure(call.clone(), &error))?;
            if !wants_more(page) {
                break;
            }
        }
        Ok(())
    }
}
