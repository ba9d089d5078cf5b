//! Keeps the values of a change's parameters out of its findings.

use std::collections::BTreeMap;

use crate::core::commands::Script;
use crate::core::finding::{Finding, Subject};
use crate::core::model::bare_name;

/// A shorter value tells nothing, and occurs by chance.
const SHORTEST_SECRET: usize = 4;

/// The name of each parameter, by its value.
#[derive(Debug, Default)]
pub struct Secrets(BTreeMap<String, String>);

impl Secrets {
    pub fn add(&mut self, value: &str, parameter: &str) {
        if value.len() >= SHORTEST_SECRET {
            self.0.insert(value.to_owned(), parameter.to_owned());
        }
    }

    /// Writes `${Name}` for each value, except in the names of what the finding is about.
    pub fn hide_in(&self, finding: &mut Finding) {
        // One that is about a stack quotes only the names of stacks and exports.
        if finding.stack.is_some() {
            return;
        }
        let mut names: Vec<String> = finding
            .affected
            .iter()
            .map(|source| source.name.clone())
            .collect();
        names.extend(finding.cluster.clone());
        names.extend(finding.role.as_ref().map(ToString::to_string));

        let subject = finding.subject.as_str();
        if !names.iter().any(|name| name.eq_ignore_ascii_case(subject)) {
            // A subject has an instance profile's name in lower case.
            let value = self
                .0
                .keys()
                .find(|value| value.eq_ignore_ascii_case(subject));
            finding.subject = Subject::from(self.hidden(value.map_or(subject, String::as_str)));
        }
        let sentences = [&mut finding.summary, &mut finding.fix.summary].into_iter();
        for sentence in sentences.chain(&mut finding.evidence) {
            *sentence = self.in_code_spans(sentence, &names);
        }
        if let Some(location) = &mut finding.location {
            location.text = self.hidden(&location.text);
            location.label = self.in_code_spans(&location.label, &names);
        }
        if finding
            .fix
            .commands
            .items()
            .iter()
            .any(|item| self.hidden(item) != *item)
        {
            finding.fix.commands = Script::default();
        }
    }

    /// Text from the change stands only between backticks.
    fn in_code_spans(&self, sentence: &str, names: &[String]) -> String {
        let parts = sentence.split('`').enumerate().map(|(position, part)| {
            let is_span = position % 2 == 1;
            if is_span && !names.iter().any(|name| name == bare_name(part)) {
                self.hidden(part)
            } else {
                part.to_owned()
            }
        });
        parts.collect::<Vec<_>>().join("`")
    }

    /// The values sort so that one comes before those that it begins with.
    fn hidden(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (value, parameter) in self.0.iter().rev() {
            text = text.replace(value, &format!("${{{parameter}}}"));
        }
        text
    }
}
