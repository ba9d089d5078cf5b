//! Reads AWS and Kubernetes into a snapshot.
//!
//! [`account`] reads what a [`ReadRequest`] asks for in one account, and [`organization`] does so
//! for many. A failed read is recorded in the snapshot where it happened, and stops nothing else.
//!
//! Each service has a module. Its `Reader` makes the calls, and its `convert` turns the SDK's types
//! into the model's.

mod account;
pub mod compute;
pub mod eks;
mod fields;
pub mod iam;
mod kube;
pub mod organization;
mod request;
pub mod stacks;

pub use account::account;
pub use kube::ClassDepth;
pub use request::ReadRequest;
