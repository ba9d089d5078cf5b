//! Puts audited text into prose and commands so that it stays text.

use std::fmt::Write;

use sha2::{Digest, Sha256};

const LONGEST: usize = 300;

/// Spells out what a terminal would act on, or a reader could not see.
pub fn visible(text: &str) -> String {
    let hidden = |c: char| {
        c.is_control()
            || c.is_whitespace() && c != ' '
            || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A one-line code span that its content cannot close, in Slack and in Markdown.
pub fn code(text: &str) -> String {
    let inner = visible(&shorten(text, LONGEST)).replace('`', "'");
    if inner.is_empty() || inner.trim() != inner { format!("`\"{inner}\"`") } else { format!("`{inner}`") }
}

/// The first few items, and how many more there are.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 5;
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > SHOWN + 1 {
        let more = items.split_off(SHOWN).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        Some((only, _)) => only.clone(),
        None => "none".to_owned(),
    }
}

pub fn codes<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    list(items.into_iter().map(|item| code(item.as_ref())))
}

pub fn count<N: std::fmt::Display>(number: N, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Breaks prose at spaces outside code spans. Later lines start with `indent`.
pub fn wrap(text: &str, width: usize, indent: &str) -> String {
    let (mut wrapped, mut column, mut in_code) = (String::new(), 0, false);
    let breaks = |c: char| {
        in_code ^= c == '`';
        c == ' ' && !in_code
    };
    for word in text.split(breaks) {
        let length = word.chars().count();
        if column > 0 && column + 1 + length > width {
            wrapped = wrapped + "\n" + indent;
            column = 0;
        } else if column > 0 {
            wrapped.push(' ');
            column += 1;
        }
        wrapped += word;
        column += length;
    }
    wrapped
}

/// One word for a POSIX shell. It holds no backtick or control character, so it survives a code block.
pub fn shell(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_+=,.@-:/".contains(c)) {
        return word.to_owned();
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        if c == '\'' {
            quoted.push_str(r"'\''");
        } else if c == '`' || !(c == ' ' || c.is_ascii_graphic()) {
            let octal: String = c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect();
            let _ = write!(quoted, "'\"$(printf '{octal}')\"'");
        } else {
            quoted.push(c);
        }
    }
    quoted + "'"
}

/// A JSON string in printable ASCII, without the characters that end a shell quote or a code block.
pub fn json_string(text: &str) -> String {
    let mut safe = String::new();
    for unit in serde_json::Value::from(text).to_string().encode_utf16() {
        match char::from_u32(unit.into()) {
            Some(c) if (c == ' ' || c.is_ascii_graphic()) && c != '`' && c != '\'' => safe.push(c),
            _ => drop(write!(safe, "\\u{unit:04x}")),
        }
    }
    safe
}

/// Sixteen hex digits that depend on every part. Finding ids and ledger keys rely on this never changing.
pub fn digest(parts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part.as_bytes());
        hash.update([0]);
    }
    hash.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: [&str; 6] = ["a'b", "$(id) `id` ```", "x\u{1b}[2Jy", "a b;c", "é\u{202e}😀", "*?~!\"\\"];

    #[test]
    fn a_real_shell_gets_the_word_back() {
        for word in HOSTILE {
            let quoted = shell(word);
            assert!(quoted.chars().all(|c| c == ' ' || c.is_ascii_graphic() && c != '`'), "{quoted}");
            let output =
                std::process::Command::new("sh").arg("-c").arg(format!("printf %s {quoted}")).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), word);
        }
    }

    #[test]
    fn spans_and_json_strings_hold_hostile_text() {
        for word in HOSTILE {
            assert_eq!(code(word).matches('`').count(), 2);
            assert!(!code(word).contains(['\u{1b}', '\u{202e}']));
            assert!(!json_string(word).contains(['`', '\'']));
            assert_eq!(serde_json::from_str::<String>(&json_string(word)).unwrap(), word);
        }
    }
}
