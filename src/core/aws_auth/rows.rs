//! Decodes one row the way Go's JSON decoder fills the authenticator's struct.

use super::{MAP_ROLES, Row, Section};
use crate::core::text::code;
use super::go_yaml::{Node, Value};

impl Section {
    pub(super) fn read_row(&mut self, node: &Node) {
        let at = node.span.start;
        let Value::Map { entries, shadowed } = &node.value else {
            return self.slip(at, format!("this row is {}, not a map, and is dropped", node.type_name()));
        };
        for key in shadowed {
            let name = code(key.written().unwrap_or_default());
            self.slip(key.span.start, format!("this {name} is overridden later in the same row; is a dash missing?"));
        }
        let arn_key = if self.key == MAP_ROLES { "rolearn" } else { "userarn" };
        let mut row = Row { span: node.span.clone(), arn_offset: at, ..Row::default() };
        let (mut sso, mut arn_written) = (false, false);

        // The JSON has its keys sorted, and of two spellings of one field the later wins.
        let mut entries: Vec<_> = entries.iter().collect();
        entries.sort_by_key(|(key, _)| key.written());
        for (key, value) in entries {
            let (name, at) = (key.written().unwrap_or_default(), key.span.start);
            let field = name.to_ascii_lowercase();
            match field.as_str() {
                _ if field == arn_key => {
                    self.read_text(name, at, value, &mut row.mapping.arn);
                    (row.arn_offset, arn_written) = (at, true);
                    row.blank = value.is_null() || value.text() == Some("");
                }
                "username" => self.read_text(name, at, value, &mut row.mapping.username),
                "userid" => self.read_text(name, at, value, &mut String::new()),
                "groups" => self.read_groups(at, value, &mut row.mapping.groups),
                "sso" if self.key == MAP_ROLES => sso = !value.is_null(),
                _ => {
                    self.slip(at, format!("the key {} is unknown and ignored", code(name)));
                    continue;
                }
            }
            if name != field {
                self.slip(at, format!("older authenticators ignore {}; write `{field}`", code(name)));
            }
        }

        let has_arn = !row.mapping.arn.is_empty();
        row.live = has_arn && !sso;
        row.blank &= !has_arn && !sso;
        if has_arn && sso {
            self.slip(row.arn_offset, "a row with both `rolearn` and `sso` is dropped".into());
        } else if !sso && (!arn_written || row.blank && self.key != MAP_ROLES) {
            // Reported after the row's other losses, which usually explain it.
            self.slip(node.span.end.saturating_sub(1), format!("this row has no `{arn_key}` and is dropped"));
        }
        self.keep(row);
    }

    fn keep(&mut self, row: Row) {
        if row.live {
            let earlier = self.winners.insert(row.mapping.arn.to_ascii_lowercase(), self.rows.len());
            let rivals =
                |other: &Row| other.mapping.arn != row.mapping.arn && !other.mapping.same_identity(&row.mapping);
            if self.key != MAP_ROLES && earlier.and_then(|index| self.rows.get(index)).is_some_and(rivals) {
                self.slip(row.arn_offset, "an earlier row has this ARN in another case, and either may win".into());
            }
        }
        self.rows.push(row);
    }

    fn read_text(&mut self, name: &str, at: usize, value: &Node, field: &mut String) {
        match value.text() {
            Some(text) => text.clone_into(field),
            None if value.is_null() => {}
            None => self.slip(at, format!("{} is {}, not text, and is blanked", code(name), value.type_name())),
        }
    }

    fn read_groups(&mut self, at: usize, value: &Node, groups: &mut Vec<String>) {
        if !matches!(value.value, Value::List { .. }) && !value.is_null() {
            return self.slip(at, format!("`groups` is {}, not a list, so the row has no groups", value.type_name()));
        }
        groups.clear();
        for item in value.items() {
            if item.text().is_none() && !item.is_null() {
                self.slip(item.span.start, format!("this group is {}, not text, and is blanked", item.type_name()));
            }
            groups.push(item.text().unwrap_or_default().to_owned());
        }
    }
}
