//! Keeps the values of a change's parameters out of its findings.

use std::collections::BTreeMap;

use crate::core::commands::Script;
use crate::core::finding::Finding;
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
        names.push(finding.subject.as_str().to_owned());
        names.extend(finding.cluster.clone());
        names.extend(finding.role.as_ref().map(ToString::to_string));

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
