//! YAML as go-yaml v2 reads it, which is how the authenticator and kubectl do.
//!
//! A verdict on aws-auth is only right if it is read as they read it, faults included. go-yaml is a
//! port of libyaml, so another port, libyaml-safer, supplies the events. This module adds what Go
//! does with them. It is meant for aws-auth and its manifests, and for no other YAML.

mod builder;
mod error;
mod json;
mod limits;
mod map;
mod node;
mod parser_input;
mod scalar;
mod workarounds;

use std::rc::Rc;

pub use error::SyntaxError;
pub use json::check_convertible_to_json;
pub use node::{Entry, Node, Value};

/// The length of the byte order mark that starts `text`, or 0 if there is none.
pub fn byte_order_mark_length(text: &str) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len_utf8()
    } else {
        0
    }
}

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The documents that were read from a text.
pub struct Documents {
    pub roots: Vec<Rc<Node>>,
    /// Where the text goes on after the last document that was asked for.
    pub unread_from: Option<usize>,
}

/// Reads the first document and stops, as the authenticator does with a key of aws-auth.
pub fn parse_first(text: &str) -> Result<Documents, SyntaxError> {
    workarounds::parse(text, 1)
}

/// Reads every document, as kubectl does with a manifest.
pub fn parse_all(text: &str) -> Result<Documents, SyntaxError> {
    workarounds::parse(text, usize::MAX)
}
