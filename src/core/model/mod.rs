//! The data that every other part shares. Nothing here knows an SDK type or does I/O.

mod access_entry;
mod arn;
mod call;
mod cluster;
mod finding;
mod iam;
mod policy;
mod read;
mod scope;
mod service;
mod snapshot;
mod stack;

pub use access_entry::*;
pub use arn::*;
pub use call::*;
pub use cluster::*;
pub use finding::*;
pub use iam::*;
pub use policy::*;
pub use read::*;
pub use scope::*;
pub use service::*;
pub use snapshot::*;
pub use stack::*;
