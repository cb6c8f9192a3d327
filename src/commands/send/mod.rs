use crate::Context;
use crate::error::CliError;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_context: &Context, _args: &Args) -> Result<(), CliError> {
    Err(CliError::usage("not built yet"))
}
