//! The script by which a shell asks baton for completions, and the man page.

use std::io::{self, Write};

use baton_app::AppError;
use clap::{CommandFactory, ValueEnum};
use clap_complete::env::{Bash, EnvCompleter, Fish, Powershell, Zsh};
use clap_mangen::Man;

use crate::args::{Cli, completion};

/// zsh runs a file in `$fpath` at the first Tab, which would otherwise only define the function.
const ZSH_FIRST_CALL: &str = "[[ $funcstack[1] != _baton ]] || _clap_dynamic_completer_baton\n";

/// bash takes `AGENT:ID` or `--flag=value` for three words, and replaces only the last.
const BASH_SPLIT_WORDS: &str = r#"
_baton_complete() {
    local word=${COMP_LINE:0:COMP_POINT}
    word=${word##* }
    local start=${word%"$2"}
    if [[ $start != *[:=] ]]; then
        _clap_complete_baton "$@"
        return
    fi
    local at=$((COMP_CWORD - 1 - (${#2} > 0)))
    local COMP_WORDS=("${COMP_WORDS[@]:0:at}" "$word") COMP_CWORD=$at
    _clap_complete_baton "$1" "$word"
    COMPREPLY=("${COMPREPLY[@]#"$start"}")
}
"#;

/// What the definition of the command line does not hold, in roff.
const CLOSING_SECTIONS: &str = r".SH EXIT STATUS
0 done, 1 failed, 2 wrong usage, 3 ambiguous, 4 not found, 6 rejected by verification.
\fBbaton store\fR has codes of its own.
.SH ENVIRONMENT
\fBBATON_\fITABLE\fB_\fIKEY\fR overrides a setting.
The XDG variables move baton's folders, and an agent's own variables, such as \fBCODEX_HOME\fR, say where its sessions are.
.SH FILES
The settings are in \fI~/.config/baton/config.toml\fR.
\fBbaton config\fR prints them, and the folders in use.
";

/// Print a shell's completions, or the man page
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples (create the folder first if it does not exist):
  baton completions bash > ~/.local/share/bash-completion/completions/baton
  baton completions zsh > ~/.zfunc/_baton    (a directory in $fpath)
  baton completions fish > ~/.config/fish/completions/baton.fish
  baton completions powershell | Out-String | Invoke-Expression    (in $PROFILE)
  baton completions man > ~/.local/share/man/man1/baton.1")]
pub struct Args {
    /// The shell to print completions for, or `man` for the man page
    #[arg(value_name = "bash|zsh|fish|powershell|man", hide_possible_values = true, ignore_case = true)]
    target: Target,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Target {
    Bash,
    Zsh,
    Fish,
    Powershell,
    Man,
}

pub fn run(args: &Args) -> Result<(), AppError> {
    let mut text = Vec::new();
    let mut script = |shell: &dyn EnvCompleter| {
        shell.write_registration(completion::VARIABLE, "baton", "baton", "baton", &mut text)
    };
    match args.target {
        Target::Bash => {
            script(&Bash)?;
            let script =
                String::from_utf8_lossy(&text).replace("-F _clap_complete_baton", "-F _baton_complete");
            text = (script + BASH_SPLIT_WORDS).into_bytes();
        }
        Target::Zsh => {
            script(&Zsh)?;
            text.extend(ZSH_FIRST_CALL.as_bytes());
        }
        Target::Fish => script(&Fish)?,
        Target::Powershell => script(&Powershell)?,
        Target::Man => {
            let mut baton = Cli::command().disable_help_subcommand(true);
            baton.build();
            manual(&baton, &mut text)?;
        }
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
    commands(baton, page)?;
    page.write_all(CLOSING_SECTIONS.as_bytes())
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
