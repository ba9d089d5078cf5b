//! Splits Terraform's addresses and references, such as `module.pool["a.b"].arn`, into steps.

/// A name, with the index that follows it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step<'a> {
    pub name: &'a str,
    /// As it is written, with the quotes of a string.
    pub key: Option<&'a str>,
    /// Where it ends in the text.
    pub end: usize,
}

pub fn steps_of(text: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    let mut start = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for (at, character) in text.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_in_string = !is_in_string,
            '.' if !is_in_string => {
                steps.push(step(&text[start..at], at));
                start = at + 1;
            }
            _ => {}
        }
    }
    if start < text.len() {
        steps.push(step(&text[start..], text.len()));
    }
    steps
}

fn step(text: &str, end: usize) -> Step<'_> {
    match text.split_once('[') {
        Some((name, rest)) => Step {
            name,
            key: rest.strip_suffix(']'),
            end,
        },
        None => Step {
            name: text,
            key: None,
            end,
        },
    }
}

/// The instance that calls this instance of a module, and the step that names the call. `None` for
/// the root module.
pub fn caller_of(module: &str) -> Option<(&str, Step<'_>)> {
    match steps_of(module).as_slice() {
        [.., caller, _, call] => Some((&module[..caller.end], *call)),
        [_, call] => Some(("", *call)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_hold_dots_brackets_and_quotes() {
        let module = r#"module.eks[0].module.pool["a.\"b].c"]"#;
        let (caller, call) = caller_of(module).unwrap();
        assert_eq!(caller, "module.eks[0]");
        assert_eq!((call.name, call.key), ("pool", Some(r#""a.\"b].c""#)));
        assert_eq!(caller_of(caller).unwrap().0, "");
        assert!(caller_of("").is_none());
    }
}
