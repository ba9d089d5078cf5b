//! The made-up names of resources that get their real names only when they are created.
//!
//! The rules need a valid name for such a role, policy or instance profile. The reader of a report
//! needs its address or logical id, so each stand-in is replaced once the rules have run.

use std::collections::BTreeMap;

use crate::core::audit::Report;
use crate::core::finding::{Finding, Subject};
use crate::core::model::{Arn, RoleName, STAND_IN_LENGTH, STAND_IN_PREFIX, stand_in_for};
use crate::core::text::code;

/// Each resource's address or logical id, by its stand-in.
#[derive(Debug, Default, Clone)]
pub struct StandIns(BTreeMap<String, String>);

impl StandIns {
    /// The stand-in for the resource with this address or logical id.
    pub fn name_for(&mut self, label: &str) -> String {
        let name = stand_in_for(label);
        self.0.insert(name.clone(), label.to_owned());
        name
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.replaced(text, str::to_owned) != text
    }

    /// Replaces them in all of the report but its findings.
    pub fn replace_beside_findings(&self, report: &mut Report) {
        for source in &mut report.coverage {
            self.in_name(&mut source.cluster);
            self.in_name(&mut source.name);
            self.in_role(&mut source.role);
        }
        for item in &mut report.unchecked {
            self.in_name(&mut item.cluster);
            self.in_sentence(&mut item.why);
            self.in_sentence(&mut item.remedy);
            for hindrance in &mut item.hindrances {
                self.in_sentence(&mut hindrance.why);
                self.in_sentence(&mut hindrance.remedy.summary);
            }
        }
        for access in report
            .change
            .iter_mut()
            .flat_map(|change| &mut change.access)
        {
            self.in_name(&mut access.cluster);
            self.in_name(&mut access.arn);
        }
    }

    /// Its id stays, since a stand-in is the same in every run.
    pub fn replace_in(&self, finding: &mut Finding) {
        self.in_role(&mut finding.role);
        if let Some(cluster) = &mut finding.cluster {
            self.in_name(cluster);
        }
        if let Subject::Name(name) = &mut finding.subject {
            self.in_name(name);
        }
        for source in &mut finding.affected {
            self.in_name(&mut source.name);
        }
        if let Some(location) = &mut finding.location {
            self.in_name(&mut location.text);
            self.in_sentence(&mut location.label);
        }
        self.in_sentence(&mut finding.summary);
        self.in_sentence(&mut finding.fix.summary);
        for line in &mut finding.evidence {
            self.in_sentence(line);
        }
    }

    fn in_role(&self, role: &mut Option<RoleName>) {
        if let Some(role) = role {
            *role = RoleName::new(self.replaced(role, str::to_owned));
        }
    }

    fn in_name(&self, name: &mut String) {
        *name = self.replaced(name, str::to_owned);
    }

    /// There a stand-in is inside a code span, which its label must not be able to close.
    fn in_sentence(&self, sentence: &mut String) {
        // An ARN that ends in a label would be none that ever exists.
        let parts = sentence.split('`').map(|part| match Arn::parse(part) {
            Some(arn) if self.0.contains_key(arn.name()) => arn.name(),
            _ => part,
        });
        let without_arns = parts.collect::<Vec<_>>().join("`");
        *sentence = self.replaced(&without_arns, |label| {
            code(label).trim_matches('`').to_owned()
        });
    }

    fn replaced(&self, text: &str, spell: fn(&str) -> String) -> String {
        let mut result = String::new();
        let mut copied = 0;
        for (start, _) in text.match_indices(STAND_IN_PREFIX) {
            let end = start + STAND_IN_LENGTH;
            if let Some(label) = text.get(start..end).and_then(|name| self.0.get(name)) {
                result += &text[copied..start];
                result += &spell(label);
                copied = end;
            }
        }
        result + &text[copied..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_close_the_code_span_that_it_lands_in() {
        let mut stand_ins = StandIns::default();
        let name = stand_ins.name_for("aws_iam_role.node[\"`<!here>\"]");
        let mut sentence = format!("Role `{name}` and `unnamed-other`, unnamed-é.");
        stand_ins.in_sentence(&mut sentence);
        assert_eq!(
            sentence,
            "Role `aws_iam_role.node[\"'<!here>\"]` and `unnamed-other`, unnamed-é."
        );
    }
}
