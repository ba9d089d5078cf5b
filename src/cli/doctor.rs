//! `doctor`: checks a deployment for the reasons that it could be silent.

use super::args::DoctorArgs;
use super::connect::connect;
use super::{CliError, Exit, console};
use crate::io::doctor;

pub async fn run(args: &DoctorArgs) -> Result<Exit, CliError> {
    let accounts = connect(&args.connection, None).await?;
    if args.list_grants {
        console::print(&doctor::list_grants(&accounts.own, &args.stack).await?)?;
        return Ok(Exit::Clean);
    }
    let checks = doctor::examine(&accounts, &args.stack, args.send_test_alert).await?;
    console::print(&doctor::render(&checks, args.format))?;

    let code = doctor::exit_code(&checks);
    if code == Exit::Clean.code() {
        Ok(Exit::Clean)
    } else if code == Exit::Faulty.code() {
        Ok(Exit::Faulty)
    } else {
        Ok(Exit::Incomplete)
    }
}
