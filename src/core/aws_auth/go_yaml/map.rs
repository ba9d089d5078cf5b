//! Fills a map as Go does: entries and `<<` merges apply in order, and a key's last value wins.

use std::collections::HashMap;
use std::rc::Rc;

use super::scalar::ScalarType;
use super::{Entry, Node, SyntaxError, Value};

/// Builds a map from its keys and values, which alternate in `children`.
pub fn build(children: &[Rc<Node>]) -> Result<Value, SyntaxError> {
    let mut map = MapBuilder::default();
    for [key, value] in children.as_chunks().0 {
        if key.scalar_type() == Some(ScalarType::MergeKey) {
            map.merge(key, value)?;
        } else {
            map.insert(key, value, Origin::Written)?;
        }
    }
    Ok(Value::Map {
        entries: map.entries,
        overridden_keys: map.overridden_keys,
    })
}

/// How an entry came into the map.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Written,
    Merged,
}

/// Where a key is in the entries, and where its present value came from.
struct Slot {
    index: usize,
    origin: Origin,
}

#[derive(Default)]
struct MapBuilder<'a> {
    entries: Vec<Entry>,
    overridden_keys: Vec<Rc<Node>>,
    slots: HashMap<&'a str, Slot>,
}

impl<'a> MapBuilder<'a> {
    fn merge(&mut self, key: &Node, value: &'a Rc<Node>) -> Result<(), SyntaxError> {
        let sources = if value.is_list() {
            value.items()
        } else {
            std::slice::from_ref(value)
        };
        if !sources.iter().all(|source| source.is_map()) {
            let problem = "a merge needs a map or a list of maps";
            return Err(SyntaxError::new(key.span.start, problem));
        }
        // The first map of a list wins, so it is applied last.
        for source in sources.iter().rev() {
            for entry in source.entries() {
                self.insert(&entry.key, &entry.value, Origin::Merged)?;
            }
        }
        Ok(())
    }

    fn insert(
        &mut self,
        key: &'a Rc<Node>,
        value: &Rc<Node>,
        origin: Origin,
    ) -> Result<(), SyntaxError> {
        let Some(name) = key.as_written() else {
            // This is what an unquoted `{{SessionName}}` parses as.
            let problem = "a key is a map or list; quote a value that starts with {{";
            return Err(SyntaxError::new(key.span.start, problem));
        };
        let entry = Entry {
            key: Rc::clone(key),
            value: Rc::clone(value),
        };
        if let Some(slot) = self.slots.get_mut(name) {
            let overridden = std::mem::replace(&mut self.entries[slot.index], entry);
            // Overriding a merged key is what merges are for, so it is no loss.
            if slot.origin == Origin::Written {
                self.overridden_keys.push(overridden.key);
            }
            slot.origin = origin;
        } else {
            let index = self.entries.len();
            self.slots.insert(name, Slot { index, origin });
            self.entries.push(entry);
        }
        Ok(())
    }
}
