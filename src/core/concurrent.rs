//! Runs several futures at a time on the one thread.

use futures::{StreamExt, stream};

/// Runs `work` on the items, a few at a time. The results come in any order.
pub async fn each<T, F: Future>(
    items: impl IntoIterator<Item = T>,
    at_once: usize,
    work: impl FnMut(T) -> F,
) -> Vec<F::Output> {
    stream::iter(items)
        .map(work)
        .buffer_unordered(at_once)
        .collect()
        .await
}
