//! YAML as go-yaml v2 reads it, which is how the authenticator and kubectl do.
//!
//! go-yaml is a port of libyaml, so another port supplies the events. This module adds what Go does with them:
//! YAML 1.1 scalars, last key wins, merges in order, and limits on aliases.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::LazyLock;

use libyaml_safer::{Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};
use regex_lite::Regex;

const MAX_DEPTH: usize = 100;
const MAX_EXPANDED_NODES: usize = 2_000_000;
const MAX_EXPANDED_BYTES: usize = 32 << 20;

#[derive(Debug)]
pub struct Node {
    pub value: Value,
    /// Byte offsets in the text.
    pub span: Range<usize>,
    /// Nodes and bytes in it, with aliases expanded.
    weight: (usize, usize),
    height: usize,
}

#[derive(Debug)]
pub enum Value {
    Scalar {
        kind: Kind,
        text: String,
        style: ScalarStyle,
    },
    List {
        items: Vec<Rc<Node>>,
        flow: bool,
    },
    /// `shadowed` holds the keys that were written and then lost to a later key or merge.
    Map {
        entries: Vec<(Rc<Node>, Rc<Node>)>,
        shadowed: Vec<Rc<Node>>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    /// `.inf` and `.nan`, which JSON cannot hold.
    NonFinite,
    Text,
    Merge,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub offset: usize,
    pub problem: String,
    /// The text is past one of this module's limits.
    pub limit: bool,
}

impl Node {
    pub fn kind(&self) -> Option<Kind> {
        if let Value::Scalar { kind, .. } = self.value { Some(kind) } else { None }
    }

    /// A scalar as it was written, whatever its type.
    pub fn written(&self) -> Option<&str> {
        if let Value::Scalar { text, .. } = &self.value { Some(text) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        self.written().filter(|_| matches!(self.kind(), Some(Kind::Text | Kind::Merge)))
    }

    pub fn is_null(&self) -> bool {
        self.kind() == Some(Kind::Null)
    }

    pub fn items(&self) -> &[Rc<Node>] {
        if let Value::List { items, .. } = &self.value { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Rc<Node>, Rc<Node>)] {
        if let Value::Map { entries, .. } = &self.value { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(have, _)| have.written() == Some(key)).map(|(_, value)| &**value)
    }

    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::List { .. } => "a list",
            Value::Map { .. } => "a map",
            Value::Scalar { kind: Kind::Null, .. } => "empty",
            Value::Scalar { kind: Kind::Bool, .. } => "a boolean",
            Value::Scalar { kind: Kind::Number | Kind::NonFinite, .. } => "a number",
            Value::Scalar { .. } => "text",
        }
    }

    /// Fails where Go's conversion of the `source` to JSON does, and libyaml does not.
    pub fn check_convertible(&self, source: &str) -> Result<(), Error> {
        let is_quoted = matches!(self.value, Value::Scalar { style: ScalarStyle::DoubleQuoted, .. });
        if is_quoted && source.get(self.span.clone()).is_some_and(|raw| raw.replace(r"\\", "").contains(r"\/")) {
            return Err(error(self.span.start, "a slash is escaped, which JSON allows and this YAML does not"));
        }
        if self.kind() == Some(Kind::NonFinite) {
            return Err(error(self.span.start, "JSON cannot hold this number"));
        }
        if let Some((key, _)) = self.entries().iter().find(|(key, _)| key.is_null()) {
            return Err(error(key.span.start, "a key is empty"));
        }
        let children = self.items().iter().chain(self.entries().iter().flat_map(|(key, value)| [key, value]));
        children.into_iter().try_for_each(|node| node.check_convertible(source))
    }
}

fn error(offset: usize, problem: &str) -> Error {
    Error { offset, problem: problem.to_owned(), limit: false }
}

/// Keeps the YAML library's panics, which [`parse`] turns into errors, off stderr.
fn silence_library_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|location| location.file().contains("libyaml-safer")) {
            report(info);
        }
    }));
}

/// The first `most` documents, and the offset at which unread text follows them.
pub fn parse(text: &str, most: usize) -> Result<(Vec<Rc<Node>>, Option<usize>), Error> {
    static SILENCE: std::sync::Once = std::sync::Once::new();
    SILENCE.call_once(silence_library_panics);
    let shift = if text.starts_with('\u{feff}') { 3 } else { 0 };
    // libyaml skips a byte order mark on any line, and go-yaml only on the first.
    let mut input = text[shift..].replace('\u{feff}', "\u{fffd}");
    let written = input.len();
    // The library cannot end a block scalar without a line break.
    if !input.ends_with('\n') {
        input.push('\n');
    }
    // libyaml refuses a plain `a:` before a flow indicator, and go-yaml keeps it. Such colons are hidden from it.
    let stand_in = "^$;()=+".chars().find(|&c| !text.contains(c));
    for _ in 0..16 {
        // The library panics on a few malformed inputs, which Go refuses with an error.
        let attempt = catch_unwind(AssertUnwindSafe(|| Builder::new(&input, written, shift, stand_in).documents(most)));
        let failure = match attempt {
            Ok(Err(failure)) => failure,
            Ok(done) => return done,
            Err(_) => return Err(error(0, "the text is not valid YAML")),
        };
        let at = failure.offset.saturating_sub(shift);
        match stand_in {
            Some(c) if failure.problem == "found unexpected ':'" && input.get(at..=at) == Some(":") => {
                input.replace_range(at..=at, &c.to_string());
            }
            _ => return Err(failure),
        }
    }
    Err(error(0, "found unexpected ':'"))
}

struct Builder<'a> {
    parser: Parser<&'a [u8]>,
    /// The text without the line break that `parse` may have added.
    input: &'a str,
    shift: usize,
    stand_in: Option<char>,
    /// An anchor is `None` while its own node is being read.
    anchors: HashMap<String, Option<Rc<Node>>>,
    written_nodes: usize,
    aliased: (usize, usize),
}

impl<'a> Builder<'a> {
    fn new(input: &'a str, written: usize, shift: usize, stand_in: Option<char>) -> Self {
        let mut parser = Parser::new();
        parser.set_input(input.as_bytes());
        Self {
            parser,
            input: &input[..written],
            shift,
            stand_in,
            anchors: HashMap::new(),
            written_nodes: 0,
            aliased: (0, 0),
        }
    }

    fn documents(mut self, most: usize) -> Result<(Vec<Rc<Node>>, Option<usize>), Error> {
        let mut documents = Vec::new();
        loop {
            let event = self.next()?;
            match event.data {
                EventData::StreamEnd => return Ok((documents, None)),
                EventData::DocumentEnd { .. } if documents.len() >= most => {
                    return Ok((documents, self.content_after(event.end_mark.index)));
                }
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => {}
                _ => documents.push(self.node(event, 0, false)?),
            }
        }
    }

    fn content_after(&self, index: u64) -> Option<usize> {
        let mut offset = self.offset(index);
        for line in self.input.get(offset - self.shift..)?.split_inclusive('\n') {
            let content = line.trim().trim_start_matches("---").trim_start_matches("...").trim_start();
            if !content.is_empty() && !content.starts_with('#') {
                return Some(offset);
            }
            offset += line.len();
        }
        None
    }

    fn offset(&self, index: u64) -> usize {
        usize::try_from(index).unwrap_or(usize::MAX).min(self.input.len()) + self.shift
    }

    fn next(&mut self) -> Result<Event, Error> {
        self.parser.parse().map_err(|failure| {
            // An unclosed quote or a missing colon is noticed late; where it began is the line to mend.
            let began = failure.problem().contains("end of stream") || failure.problem().contains("find expected ':'");
            let mark = failure.context_mark().filter(|_| began).or(failure.problem_mark());
            error(self.offset(mark.map_or(0, |mark| mark.index)), failure.problem())
        })
    }

    fn node(&mut self, event: Event, depth: usize, in_flow: bool) -> Result<Rc<Node>, Error> {
        let mut span = self.offset(event.start_mark.index)..self.offset(event.end_mark.index);
        self.written_nodes += 1;
        let (anchor, is_list, flow) = match event.data {
            EventData::Alias { anchor } => return self.alias(&anchor, span.start, depth),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                if in_flow && style == ScalarStyle::Plain && value.contains('?') {
                    return Err(error(span.start, "did not find expected ',' or ']'"));
                }
                let mut text = self.stand_in.map_or_else(|| value.clone(), |c| value.replace(c, ":"));
                let took_added_break = event.end_mark.index > self.input.len() as u64;
                if took_added_break
                    && text.ends_with('\n')
                    && self.input.lines().last().is_some_and(|line| !line.trim().is_empty())
                {
                    text.pop();
                }
                let kind = resolve(&text, tag.as_deref(), style)
                    .ok_or_else(|| error(span.start, "a value does not fit its tag"))?;
                let weight = (1, text.len());
                return Ok(
                    self.anchored(anchor, Node { value: Value::Scalar { kind, text, style }, span, weight, height: 0 })
                );
            }
            EventData::SequenceStart { anchor, style, .. } => (anchor, true, style == SequenceStyle::Flow),
            EventData::MappingStart { anchor, style, .. } => (anchor, false, style == MappingStyle::Flow),
            _ => return Err(error(span.start, "did not find expected node content")),
        };
        if depth >= MAX_DEPTH {
            return Err(too_deep(span.start));
        }
        if let Some(anchor) = &anchor {
            self.anchors.insert(anchor.clone(), None);
        }
        let mut children = Vec::new();
        loop {
            let event = self.next()?;
            let end = self.offset(event.end_mark.index);
            if matches!(event.data, EventData::SequenceEnd | EventData::MappingEnd) {
                span.end = if flow { end } else { span.end };
                break;
            }
            let child = self.node(event, depth + 1, flow)?;
            span.end = span.end.max(end).max(child.span.end);
            children.push(child);
        }
        let weight = children.iter().fold((1, 0), |sum, child| (sum.0 + child.weight.0, sum.1 + child.weight.1));
        let height = children.iter().map(|child| child.height + 1).max().unwrap_or(0);
        let value = if is_list { Value::List { items: children, flow } } else { map(&children)? };
        Ok(self.anchored(anchor, Node { value, span, weight, height }))
    }

    fn anchored(&mut self, anchor: Option<String>, node: Node) -> Rc<Node> {
        let node = Rc::new(node);
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, Some(node.clone()));
        }
        node
    }

    fn alias(&mut self, anchor: &str, at: usize, depth: usize) -> Result<Rc<Node>, Error> {
        let node = self
            .anchors
            .get(anchor)
            .cloned()
            .flatten()
            .ok_or_else(|| error(at, "an alias names no finished anchor"))?;
        self.aliased = (self.aliased.0 + node.weight.0, self.aliased.1 + node.weight.1);
        // Go refuses a document of over 1,000 nodes of which 99% come from aliases.
        let excessive = self.aliased.0 > 1000 && self.aliased.0 > 99 * self.written_nodes;
        if excessive || self.aliased.0 > MAX_EXPANDED_NODES || self.aliased.1 > MAX_EXPANDED_BYTES {
            return Err(Error { limit: true, ..error(at, "aliases expand too far") });
        }
        if depth + node.height > MAX_DEPTH { Err(too_deep(at)) } else { Ok(node) }
    }
}

fn too_deep(at: usize) -> Error {
    Error { limit: true, ..error(at, &format!("nesting is deeper than {MAX_DEPTH} levels")) }
}

fn map(children: &[Rc<Node>]) -> Result<Value, Error> {
    let (mut entries, mut shadowed) = (Vec::<(Rc<Node>, Rc<Node>)>::new(), Vec::new());
    // For each key: its place in `entries`, and whether it was written in this map.
    let mut places = HashMap::<&str, (usize, bool)>::new();
    for pair in children.chunks_exact(2) {
        let (key, value) = (&pair[0], &pair[1]);
        let mut incoming = Vec::new();
        if key.kind() == Some(Kind::Merge) {
            let maps = if let Value::List { items, .. } = &value.value { items.as_slice() } else { &pair[1..] };
            if maps.iter().any(|node| !matches!(node.value, Value::Map { .. })) {
                return Err(error(key.span.start, "a merge needs a map or a list of maps"));
            }
            incoming.extend(maps.iter().rev().flat_map(|node| node.entries()).map(|(key, value)| (key, value, false)));
        } else {
            incoming.push((key, value, true));
        }
        for (key, value, written) in incoming {
            let name = key
                .written()
                .ok_or_else(|| error(key.span.start, "a key is a map or list; quote a value that starts with {{"))?;
            let place = places.get(name).map_or(entries.len(), |&(place, _)| place);
            match (places.insert(name, (place, written)), entries.get_mut(place)) {
                (Some((_, was_written)), Some(entry)) => {
                    let (lost, _) = std::mem::replace(entry, (key.clone(), value.clone()));
                    shadowed.extend(was_written.then_some(lost));
                }
                _ => entries.push((key.clone(), value.clone())),
            }
        }
    }
    Ok(Value::Map { entries, shadowed })
}

/// The type that go-yaml gives a scalar, or `None` if its tag rules that out.
fn resolve(text: &str, tag: Option<&str>, style: ScalarStyle) -> Option<Kind> {
    let wanted = match tag.map(|tag| tag.strip_prefix("tag:yaml.org,2002:")) {
        None if style == ScalarStyle::Plain => return Some(resolve_plain(text)),
        Some(Some("null")) => Kind::Null,
        Some(Some("bool")) => Kind::Bool,
        Some(Some("int" | "float")) => Kind::Number,
        _ => return Some(Kind::Text),
    };
    Some(resolve_plain(text)).filter(|&kind| kind == wanted)
}

fn resolve_plain(text: &str) -> Kind {
    static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^[-+]?(0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]+|0[bB][01]+|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?)$").ok()
    });
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Kind::Bool,
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Kind::Bool,
        ".nan" | ".NaN" | ".NAN" => Kind::NonFinite,
        "<<" => Kind::Merge,
        _ if [".inf", ".Inf", ".INF"].contains(&text.strip_prefix(['+', '-']).unwrap_or(text)) => Kind::NonFinite,
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            let digits = text.replace('_', "");
            let overflows = digits.parse::<f64>().is_ok_and(f64::is_infinite);
            if !overflows && NUMBER.as_ref().is_some_and(|number| number.is_match(&digits)) {
                Kind::Number
            } else {
                Kind::Text
            }
        }
        _ => Kind::Text,
    }
}
