//! Access to AWS accounts: configuration, credentials, transport and the limits on calls.
//!
//! A [`Connection`] is the SDK's configuration with credentials. Once it is known whose credentials
//! those are, it becomes [`Accounts`], which opens a [`Session`] for each audited account. Calls
//! are made through a [`Gate`].

mod accounts;
mod connection;
mod credentials;
mod errors;
mod gate;
pub mod http;
mod session;

pub use accounts::Accounts;
pub use connection::{Connection, StartError};
pub use errors::causes;
pub use gate::Gate;
pub use session::Session;
