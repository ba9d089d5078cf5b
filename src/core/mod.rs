//! The pure core: everything that can be decided from data alone.
//!
//! Nothing in here opens a connection, reads a file or asks for the time. `docs/architecture.md`
//! says what each module is for and which may use which, and a test holds both rules.

pub mod access;
pub mod audit;
pub mod aws_auth;
pub mod commands;
pub mod concurrent;
pub mod config;
pub mod coverage;
pub mod finding;
pub mod fix;
pub mod input;
pub mod ledger;
pub mod lines;
pub mod model;
pub mod monitor;
pub mod naming;
pub mod notify;
pub mod packed;
pub mod report;
pub mod restore;
pub mod rules;
pub mod template;
pub mod text;
pub mod trigger;
pub mod what_if;
pub mod why;
