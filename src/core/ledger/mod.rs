//! What the monitor remembers between invocations, and how it decides what is news.
//!
//! The ledger has three parts. Findings are kept by [`Place`], each as an [`Entry`] that also says
//! what each topic has been told. The [`index`] says what each cluster depends on, and the
//! [`history`] what it was like.
//!
//! To enter a [`Look`], a worker claims the place with a conditional write that lapses, writes
//! down what it is about to say, says it, and writes down that it did. So a crash can repeat a
//! notice and cannot lose one.

mod decide;
mod enter;
mod entry;
mod head;
pub mod history;
pub mod index;
mod key;
mod look;
mod notice;
mod place;
mod queued_look;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
mod trim;
mod unsaid;

pub use enter::{Error, LEASE, Ledger, Outcome, Store};
pub use entry::Entry;
pub use head::Head;
pub use key::{ItemKey, KeyRange, UNSAID_PREFIX, text_id_in};
pub use look::{Look, ResolveAtOnce, ResolveNothing};
pub use notice::{Audience, Notice, NoticeOptions, Outlet, Status};
pub use place::{Area, Place};
pub use queued_look::QueuedLook;
pub use unsaid::Unsaid;
