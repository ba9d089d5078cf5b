//! Limits on nesting and on aliases, so that a small text cannot exhaust the stack or the memory.

use super::SyntaxError;

const MAX_DEPTH: usize = 100;
const MAX_ALIASED_NODES: usize = 2_000_000;
const MAX_ALIASED_BYTES: usize = 32 << 20;

/// How large a node is with its aliases expanded.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    nodes: usize,
    /// The length of all its scalars together.
    bytes: usize,
    /// The levels of nodes below it.
    height: usize,
}

impl Size {
    pub const EMPTY_COLLECTION: Self = Self {
        nodes: 1,
        bytes: 0,
        height: 0,
    };

    pub fn of_scalar(text: &str) -> Self {
        Self {
            nodes: 1,
            bytes: text.len(),
            height: 0,
        }
    }

    pub fn add_child(&mut self, child: Self) {
        self.nodes += child.nodes;
        self.bytes += child.bytes;
        self.height = self.height.max(child.height + 1);
    }
}

/// Counts how much of a text was written out, and how much its aliases add.
#[derive(Default)]
pub struct AliasBudget {
    written_nodes: usize,
    aliased_nodes: usize,
    aliased_bytes: usize,
}

impl AliasBudget {
    pub fn count_written_node(&mut self) {
        self.written_nodes += 1;
    }

    /// Counts an alias at `offset`, inside `depth` collections, to a node of this size.
    pub fn count_alias(
        &mut self,
        size: Size,
        depth: usize,
        offset: usize,
    ) -> Result<(), SyntaxError> {
        self.aliased_nodes += size.nodes;
        self.aliased_bytes += size.bytes;
        if self.is_exceeded() {
            return Err(SyntaxError::limit_exceeded(
                offset,
                "aliases expand too far",
            ));
        }
        check_depth(depth + size.height, offset)
    }

    fn is_exceeded(&self) -> bool {
        // Go refuses a document of over 1,000 nodes of which 99% come from aliases.
        let go_refuses = self.aliased_nodes > 1000 && self.aliased_nodes > 99 * self.written_nodes;
        go_refuses
            || self.aliased_nodes > MAX_ALIASED_NODES
            || self.aliased_bytes > MAX_ALIASED_BYTES
    }
}

/// Fails if `depth` collections, one inside the other, are too many.
pub fn check_depth(depth: usize, offset: usize) -> Result<(), SyntaxError> {
    if depth > MAX_DEPTH {
        let problem = format!("nesting is deeper than {MAX_DEPTH} levels");
        return Err(SyntaxError::limit_exceeded(offset, problem));
    }
    Ok(())
}
