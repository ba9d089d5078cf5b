//! `explain`, `schema` and `completions`: the commands in which the program describes itself.

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::{Cli, PROGRAM};
use super::{CliError, Exit, console};
use crate::core::config::Config;
use crate::core::report::{self, Format};
use crate::core::rules;

pub fn explain(rule: Option<&str>, format: Format) -> Result<Exit, CliError> {
    let text = match rule {
        Some(id) => report::explain(rules::named(id)?, format),
        None => report::catalogue(format),
    };
    console::print(&text)?;
    Ok(Exit::Clean)
}

pub fn schema() -> Result<Exit, CliError> {
    console::print(&report::json(&Config::json_schema()))?;
    Ok(Exit::Clean)
}

pub fn completions(shell: Shell) -> Result<Exit, CliError> {
    // The generator panics if a write fails, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), PROGRAM, &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Clean)
}
