//! The markup of a template, by which a file that was not rendered is told from one with a fault.

use crate::core::aws_auth::placeholders;
use crate::core::text::{code, shorten};

/// What the authenticator itself fills in, when it is written between `{{` and `}}`.
const AUTHENTICATORS_NAMES: [&str; 5] = [
    "AccessKeyID",
    "AccountID",
    "EC2PrivateDNSName",
    "SessionName",
    "SessionNameRaw",
];
/// How much of the markup an error quotes.
const LONGEST_QUOTE: usize = 60;

const ENVSUBST: &str = "`envsubst`";
const TERRAFORM: &str = "Terraform's `templatefile`";
const HELM: &str = "`helm template`";
const JINJA: &str = "Jinja";

/// One expression or directive of a template.
pub struct Markup {
    /// A byte offset in the text that was searched.
    pub offset: usize,
    quote: String,
    /// What probably renders it.
    tool: &'static str,
}

impl Markup {
    /// The first in the text, outside its comments.
    pub fn first_in(text: &str) -> Option<Self> {
        let mut line_start = 0;
        for line in text.split_inclusive('\n') {
            let content = without_comment(line);
            for (column, _) in content.match_indices(['$', '%', '{']) {
                if let Some(markup) = Self::at_start_of(&content[column..], line_start + column) {
                    return Some(markup);
                }
            }
            line_start += line.len();
        }
        None
    }

    /// The markup for which the text does not parse. `None` if the fault would outlast rendering.
    ///
    /// A `${NAME}` within a line usually stands for a word, and YAML takes it for one. So it gets
    /// the blame only if the text `parses` with a real word in its place.
    pub fn that_breaks(text: &str, parses: impl FnOnce(&str) -> bool) -> Option<Self> {
        let first = Self::first_in(text)?;
        let with_words: String = text.split_inclusive('\n').map(with_words).collect();
        Self::first_in(&with_words).or_else(|| parses(&with_words).then_some(first))
    }

    /// The markup that gives this line a whole row, or all of a row's groups. Until it is rendered,
    /// it is text where a map or a list has to be.
    pub fn in_place_of_structure(line: &str, line_start: usize) -> Option<Self> {
        let item = line.trim_start_matches([' ', '-']);
        let value = item.strip_prefix("groups:").unwrap_or(item).trim_start();
        Self::at_start_of(value, line_start + line.len() - value.len())
    }

    /// What to do about it. It follows a semicolon in an error.
    pub fn advice(&self) -> String {
        format!(
            "{} makes this a template, so render it first, probably with {}",
            code(&self.quote),
            self.tool
        )
    }

    fn at_start_of(text: &str, offset: usize) -> Option<Self> {
        let (opening, inside) = text.split_at_checked(2)?;
        let (closing, tool) = match opening {
            "${" if is_environment_variable(inside) => ("}", ENVSUBST),
            "${" | "%{" => ("}", TERRAFORM),
            "{{" if !is_authenticators(inside) => ("}}", HELM),
            "{%" => ("%}", JINJA),
            _ => return None,
        };
        let whole = text.split_inclusive(closing).next()?;
        Some(Self {
            offset,
            quote: shorten(whole.trim_end(), LONGEST_QUOTE),
            tool,
        })
    }
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') {
        return "";
    }
    line.split_once(" #").map_or(line, |(content, _)| content)
}

/// Writes letters over the line's placeholders, unless one starts it and so may stand for lines.
fn with_words(line: &str) -> String {
    if line.trim_start().starts_with("${") {
        line.to_owned()
    } else {
        placeholders::mask(line)
    }
}

/// By custom, these are in capitals and Terraform's names are not.
fn is_environment_variable(inside: &str) -> bool {
    let name = first_name(inside);
    !name.is_empty() && !name.contains(char::is_lowercase)
}

/// Spaces and the wrong case are slips in one of these, and no sign of another tool.
fn is_authenticators(inside: &str) -> bool {
    let name = first_name(inside);
    AUTHENTICATORS_NAMES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}

fn first_name(text: &str) -> &str {
    let mut names = text
        .trim_start()
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    names.next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_markup_names_its_tool() {
        for (quote, tool) in [
            ("${NODE_ROWS}", ENVSUBST),
            ("${indent(4, rows)}", TERRAFORM),
            ("%{ for arn in arns ~}", TERRAFORM),
            ("{{- toYaml .Values.rows }}", HELM),
            ("{{.Values.SessionName}}", HELM),
            ("{% for row in rows %}", JINJA),
        ] {
            let markup = Markup::first_in(&format!("é:\n  {quote} more\n")).unwrap();
            assert_eq!(markup.offset, 6);
            assert_eq!(markup.quote, quote);
            assert_eq!(markup.tool, tool);
        }
    }

    #[test]
    fn the_authenticators_placeholders_and_comments_are_no_markup() {
        for text in [
            "username: system:node:{{EC2PrivateDNSName}}",
            "username: {{AccountID}}:{{SessionNameRaw}}",
            "username: {{ sessionname }}",
            "  # made from ${rows}",
            "username: ana # was {{ .Values.name }}",
            "username: $é {é %",
        ] {
            assert!(Markup::first_in(text).is_none(), "{text}");
        }
    }
}
