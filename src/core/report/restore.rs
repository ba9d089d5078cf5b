//! Renders the steps of `restore` for a terminal.

use super::terminal::{BOLD, WIDTH, numbered_steps};
use crate::core::restore::Plan;
use crate::core::text::wrap;

pub fn for_terminal(plan: &Plan) -> String {
    let description = wrap(&plan.description, WIDTH, "");
    let mut text = format!("{BOLD}{description}{BOLD:#}\n");
    if !plan.steps.is_empty() {
        text += &format!("{}\n\nNothing has been run.\n", numbered_steps(&plan.steps));
    }
    text
}
