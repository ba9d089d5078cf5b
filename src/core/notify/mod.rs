//! Words notices for the two topics.

mod alert;

pub use alert::Alert;
