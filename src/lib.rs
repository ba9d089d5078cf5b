//! Finds Kubernetes nodes on AWS that have lost, or are about to lose, their IAM identity.
//!
//! The crate is one program, a command line tool and a Lambda function. `docs/architecture.md` maps its modules.

mod cli;
mod core;
mod io;
mod lambda;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::process::ExitCode;

/// Runs the function if Lambda started the process, and otherwise the command line.
pub fn run() -> ExitCode {
    let in_lambda =
        std::env::var_os("AWS_LAMBDA_RUNTIME_API").is_some() && std::env::args_os().len() == 1;
    // The work is waiting on the network, which one thread does with the least memory.
    let result = match tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
    {
        Ok(runtime) if in_lambda => runtime.block_on(Box::pin(lambda::run())).map(|()| 0),
        Ok(runtime) => Ok(runtime.block_on(cli::run())),
        Err(error) => Err(error.into()),
    };
    ExitCode::from(result.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error}");
        2
    }))
}
