//! The text of a file that a user brought, however it was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct InputError {
    name: String,
    problem: String,
}

impl InputError {
    pub fn new(name: &str, problem: impl Into<String>) -> Self {
        Self { name: name.to_owned(), problem: problem.into() }
    }
}

pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// Decodes the bytes of a file. `name` is what errors call it.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, InputError> {
        let text = decode(bytes).ok_or_else(|| InputError::new(name, "it is not a text file"))?;
        Ok(Self { name: name.to_owned(), text })
    }

    pub fn error(&self, problem: impl Into<String>) -> InputError {
        InputError::new(&self.name, problem)
    }

    /// `what` completes "it is not …".
    pub fn json<T: DeserializeOwned>(&self, what: &str) -> Result<T, InputError> {
        serde_json::from_str(&self.text).map_err(|error| self.error(format!("it is not {what}: {error}")))
    }
}

fn decode(bytes: &[u8]) -> Option<String> {
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let text = match encoding.decode_without_bom_handling_and_without_replacement(&bytes[bom..]) {
        Some(text) => text,
        // ARNs and keys are ASCII, so a wrong guess at a legacy code page can spoil only comments and labels.
        None if encoding == UTF_8 => WINDOWS_1252.decode_without_bom_handling(&bytes[bom..]).0,
        None => return None,
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    (!text.contains('\0')).then(|| text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16 = |text: &str, to: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to).collect::<Vec<u8>>();
        for bytes in [
            "a: é\nb\n".into(),
            "\u{feff}a: é\r\nb\r\n".into(),
            "a: é\rb\r".into(),
            b"a: \xe9\nb\n".to_vec(),
            utf16("\u{feff}a: é\r\nb\r\n", u16::to_le_bytes),
            utf16("\u{feff}a: é\nb\n", u16::to_be_bytes),
            utf16("a: é\nb\n", u16::to_le_bytes),
        ] {
            assert_eq!(decode(&bytes).as_deref(), Some("a: é\nb\n"), "{bytes:?}");
        }
        assert_eq!(decode(b"PK\x03\x04\0\0"), None);
    }
}
