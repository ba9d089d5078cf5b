//! Finds Kubernetes nodes on AWS that have lost, or are about to lose, their IAM identity.
//!
//! The crate is one program with two entry points: `cli` is the command line tool, and `lambda` the
//! Lambda function. Both are built on `core`, which decides, and on `io`, which talks to the
//! outside. `docs/architecture.md` maps the modules.

mod cli;
mod core;
mod io;
mod lambda;
#[cfg(test)]
mod tests;

use std::env;
use std::error::Error;
use std::io::{Write, stderr};
use std::process::ExitCode;

use tokio::runtime::Builder;

use crate::cli::Exit;

/// Runs the function if Lambda started the process, and otherwise the command line.
pub fn run() -> ExitCode {
    match run_entry_point() {
        Ok(exit) => exit.into(),
        Err(error) => {
            // If standard error is closed, there is nowhere left to say so.
            let _ = writeln!(stderr(), "error: {error}");
            Exit::CouldNotStart.into()
        }
    }
}

fn run_entry_point() -> Result<Exit, Box<dyn Error + Send + Sync>> {
    // The work is waiting on the network, which one thread does with the least memory.
    let runtime = Builder::new_current_thread().enable_all().build()?;
    if is_started_by_lambda() {
        runtime.block_on(Box::pin(lambda::run()))?;
        Ok(Exit::Clean)
    } else {
        Ok(runtime.block_on(cli::run()))
    }
}

/// Lambda passes no arguments. With some, it is the command line even in Lambda's environment.
fn is_started_by_lambda() -> bool {
    let has_no_arguments = env::args_os().len() == 1;
    env::var_os("AWS_LAMBDA_RUNTIME_API").is_some() && has_no_arguments
}
