//! Shell completions and the man page, both made from the definition of the command line.

use std::io::{self, Write};

use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::Cli;
use crate::error::CliError;

/// Print a shell's completions, or the man page
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  baton completions bash > ~/.local/share/bash-completion/completions/baton
  baton completions zsh > ~/.zfunc/_baton    (a directory in $fpath)
  baton completions fish > ~/.config/fish/completions/baton.fish
  baton completions man > ~/.local/share/man/man1/baton.1")]
pub struct Args {
    #[arg(value_name = "FOR", ignore_case = true)]
    reader: Reader,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Reader {
    Bash,
    Zsh,
    Fish,
    Man,
}

pub fn run(args: &Args) -> Result<(), CliError> {
    let mut baton = Cli::command().disable_help_subcommand(true);
    baton.build();
    // In memory, since the generator panics if it cannot write.
    let mut text = Vec::new();
    match args.reader {
        Reader::Bash => clap_complete::generate(Shell::Bash, &mut baton, "baton", &mut text),
        Reader::Zsh => clap_complete::generate(Shell::Zsh, &mut baton, "baton", &mut text),
        Reader::Fish => clap_complete::generate(Shell::Fish, &mut baton, "baton", &mut text),
        Reader::Man => manual(&baton, &mut text)?,
    }
    Ok(io::stdout().write_all(&text)?)
}

/// One page for all commands, so that there is one file to install.
fn manual(baton: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    let man = Man::new(baton.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_description_section(page)?;
    man.render_options_section(page)?;
    writeln!(page, ".SH COMMANDS")?;
    commands(baton, page)
}

fn commands(parent: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let is_repeated = |arg: &clap::Arg| arg.is_global_set() || arg.get_id() == "help";
        let own = command.clone().mut_args(|arg| if is_repeated(&arg) { arg.hide(true) } else { arg });
        let (man, mut sections) = (Man::new(own), Vec::new());
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let usage = command.clone().render_usage().to_string();
        writeln!(page, ".SS {}", usage.lines().next().unwrap_or_default().trim_start_matches("Usage: "))?;
        for line in String::from_utf8_lossy(&sections).lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(page, "{line}")?;
        }
        commands(command, page)?;
    }
    Ok(())
}
