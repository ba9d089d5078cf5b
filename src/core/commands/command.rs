//! One step for a person to run in a shell.

use std::fmt;

use super::Guard;

/// A complete piece of shell, which may span lines. Only [`Commands`](super::Commands) can write
/// one, so that no audited text reaches a shell unquoted.
///
/// It is printed only as a part of a [`Script`](super::Script), which adds the account's guard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    pub(super) text: String,
    pub(super) effect: Effect,
    /// Only for a step that fails if it is run twice.
    pub(super) repeatable: Option<Repeatable>,
    /// No step undoes it, so a fix that has it twice can leave out the second.
    pub(super) is_needed_once: bool,
}

/// A longer form of a step, which also succeeds if the step has been taken already.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Repeatable {
    /// It is the same for all the steps that bring about the same thing.
    pub goal: String,
    pub text: String,
    /// What is left to do if a rival has reached the goal: a step with the same goal and other
    /// details, such as one that creates the same role with another trust policy.
    pub after_rival: Option<String>,
}

impl Repeatable {
    /// Its text, for where the steps that share its goal are not all alike.
    pub fn among_rivals(self) -> String {
        match (self.text.strip_suffix("fi"), &self.after_rival) {
            (Some(unclosed), Some(rest)) => {
                format!("{unclosed}else\n  {}\nfi", rest.replace('\n', "\n  "))
            }
            _ => self.text,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Effect {
    /// It only looks.
    Reads,
    /// It changes something in an account, or in one of its clusters.
    Changes(Guard),
    /// It is printed as it is, apart from the other steps: a comment, or a stored item.
    StandsAlone,
}

impl Command {
    pub(super) fn reading(text: impl fmt::Display) -> Self {
        Self {
            text: text.to_string(),
            effect: Effect::Reads,
            repeatable: None,
            is_needed_once: false,
        }
    }

    pub(super) fn changing(guard: Guard, text: impl fmt::Display) -> Self {
        Self {
            text: text.to_string(),
            effect: Effect::Changes(guard),
            repeatable: None,
            is_needed_once: false,
        }
    }

    pub(super) fn standing_alone(text: String) -> Self {
        Self {
            text,
            effect: Effect::StandsAlone,
            repeatable: None,
            is_needed_once: false,
        }
    }

    pub(super) fn needed_once(self) -> Self {
        Self {
            is_needed_once: true,
            ..self
        }
    }

    /// Gives the step a repeatable form, in which it is skipped if the shell test `is_done`
    /// succeeds. A test that cannot be made fails, so the step then runs and reports its own error.
    pub(super) fn skippable_if(self, is_done: &str) -> Self {
        let step = self.text.replace('\n', "\n  ");
        let repeatable = Repeatable {
            goal: is_done.to_owned(),
            text: format!("if ! {is_done}; then\n  {step}\nfi"),
            after_rival: None,
        };
        Self {
            repeatable: Some(repeatable),
            ..self
        }
    }

    /// Gives the step its repeatable form for good, whatever other steps there are.
    pub fn unless_done(mut self) -> Self {
        if let Some(repeatable) = self.repeatable.take() {
            self.text = repeatable.text;
        }
        self
    }

    /// For a step that creates what the command `look` reads.
    pub(super) fn skippable_if_found(self, look: impl fmt::Display) -> Self {
        self.skippable_if(&format!("{look} >/dev/null 2>&1"))
    }

    /// For a skippable step: `rest` runs in its place if a rival may have reached its goal.
    pub(super) fn making_up_for_a_rival(mut self, rest: Self) -> Self {
        if let Some(repeatable) = &mut self.repeatable {
            repeatable.after_rival = Some(rest.text);
        }
        self
    }

    /// Gives the step another's text as its repeatable form.
    pub(super) fn repeatable_as(self, other: Self) -> Self {
        let repeatable = Repeatable {
            goal: self.text.clone(),
            text: other.text,
            after_rival: None,
        };
        Self {
            repeatable: Some(repeatable),
            ..self
        }
    }

    pub(super) fn creates_a_role(&self) -> bool {
        self.text.contains("aws iam create-role ")
    }

    /// Whether it talks to a cluster's API server rather than to AWS.
    pub(super) fn uses_kubectl(&self) -> bool {
        self.text.contains("kubectl --context ")
    }
}
