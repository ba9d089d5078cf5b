//! The types that go-yaml gives to scalars. They are YAML 1.1's, in which `yes` is a boolean.

use std::sync::LazyLock;

use libyaml_safer::ScalarStyle;
use regex_lite::Regex;

/// What the parser expands `!!` to.
const STANDARD_TAG_PREFIX: &str = "tag:yaml.org,2002:";

static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let hexadecimal = "0[xX][0-9a-fA-F]{1,16}";
    let octal = "0[oO][0-7]+";
    let binary = "0[bB][01]+";
    let decimal = r"(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?";
    let pattern = format!("^[-+]?({hexadecimal}|{octal}|{binary}|{decimal})$");
    Regex::new(&pattern).ok()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScalarType {
    Null,
    Bool,
    Number,
    /// `.inf` and `.nan`, which JSON cannot hold.
    NonFinite,
    Text,
    /// An unquoted `<<`. As a key it merges maps, and as a value it is text.
    MergeKey,
}

impl ScalarType {
    /// The type of a scalar, or `None` if it does not fit its tag, as in `!!int abc`.
    pub fn resolve(text: &str, tag: Option<&str>, style: ScalarStyle) -> Option<Self> {
        match tag {
            Some(tag) => Self::of_tagged(text, tag),
            None if style == ScalarStyle::Plain => Some(Self::of_unquoted(text)),
            None => Some(Self::Text),
        }
    }

    fn of_tagged(text: &str, tag: &str) -> Option<Self> {
        let demanded = match tag.strip_prefix(STANDARD_TAG_PREFIX) {
            Some("null") => Self::Null,
            Some("bool") => Self::Bool,
            Some("int" | "float") => Self::Number,
            _ => return Some(Self::Text),
        };
        if Self::of_unquoted(text) == demanded {
            Some(demanded)
        } else {
            None
        }
    }

    fn of_unquoted(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Self::Bool,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Self::Bool,
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Self::Bool,
            ".nan" | ".NaN" | ".NAN" => Self::NonFinite,
            "<<" => Self::MergeKey,
            _ if is_infinity(text) => Self::NonFinite,
            _ if is_number(text) => Self::Number,
            _ => Self::Text,
        }
    }

    /// Completes "it is …".
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "empty",
            Self::Bool => "a boolean",
            Self::Number | Self::NonFinite => "a number",
            Self::Text | Self::MergeKey => "text",
        }
    }
}

fn is_infinity(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    matches!(unsigned, ".inf" | ".Inf" | ".INF")
}

fn is_number(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return false;
    }
    let digits = text.replace('_', "");
    // Go keeps a number that is too large for a float as text.
    if digits.parse::<f64>().is_ok_and(f64::is_infinite) {
        return false;
    }
    NUMBER
        .as_ref()
        .is_some_and(|number| number.is_match(&digits))
}
