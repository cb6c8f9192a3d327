//! `--help` of the commands that are translated. Its English is in their doc comments.

use baton_app::{Language, translation};
use baton_state::{Env, Settings};
use clap::{Arg, Command};

/// The help of the command that `words` name, unless that is to be shown in English.
pub fn find(mut root: Command, words: impl Iterator<Item = String>) -> Option<Command> {
    let env = Env::from_process().ok()?;
    let language = Language::of(&env, &Settings::resolve(&env, &[]).ok()?);
    root.build();
    let (mut command, mut key) = (&root, "help".to_owned());
    for word in words.filter(|word| word != "help") {
        if let Some(next) = command.find_subcommand(&word) {
            (command, key) = (next, format!("{key}-{word}"));
        }
    }
    translate(language, command.clone(), &key)
}

fn translate(language: Language, command: Command, key: &str) -> Option<Command> {
    let text = |key: &str| language.translate(translation!(key));
    let about = text(key)?;
    let template = format!("{{about}}\n\n{} {{usage}}\n\n{{all-args}}", text("help-usage")?);
    let (commands, options) = (text("help-commands")?, text("help-options")?);
    let argument = |arg: Arg| {
        let id = arg.get_id().as_str().replace('_', "-");
        let help = text(&format!("{key}--{id}")).or_else(|| text(&format!("help--{id}")));
        let help = help.map(Into::into).or_else(|| arg.get_help().cloned()).unwrap_or_default();
        arg.help(help).long_help(None).help_heading(&*options.clone().leak())
    };
    let child = |child: Command| {
        let summary = text(&format!("{key}-{}", child.get_name())).or_else(|| text("help--help"));
        child.about(summary.unwrap_or_default().lines().next().unwrap_or_default().to_owned())
    };
    let command = command.mut_args(argument).mut_subcommands(child);
    Some(
        command
            .about(about)
            .long_about(None)
            .help_template(template)
            .subcommand_help_heading(&*commands.leak()),
    )
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn assert_translated(command: &Command, key: &str) {
        let translation =
            translate(Language::Chinese, command.clone(), key).unwrap_or_else(|| panic!("{key}"));
        for arg in translation.get_arguments() {
            assert!(!arg.get_help().unwrap().to_string().is_ascii(), "{key}--{}", arg.get_id());
        }
        for child in command.get_subcommands().filter(|child| child.get_name() != "help") {
            assert_translated(child, &format!("{key}-{}", child.get_name()));
        }
    }

    #[test]
    fn every_subcommand_and_flag_is_translated() {
        let mut root = crate::args::Cli::command();
        root.build();
        for name in ["send", "inbox", "trust", "pack", "verify", "id"] {
            assert_translated(root.find_subcommand(name).unwrap(), &format!("help-{name}"));
        }
    }
}
