use clap::{Arg, Command, CommandFactory};

use super::table;
use crate::args::Cli;
use crate::args::command_groups::{FOR_AGENTS, GROUPS};

const INTRODUCTION: &str = "\
# Commands and flags

This page holds what `baton COMMAND --help` prints. [Conventions](conventions.md) explains how to name a session, and
lists the exit codes. Every command takes these flags:

";

pub fn page() -> String {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page =
        INTRODUCTION.to_owned() + &arguments(root.get_arguments().filter(|arg| arg.is_global_set()));
    for (title, names) in GROUPS.into_iter().chain([("For agents", &FOR_AGENTS[..])]) {
        page += &format!("## {title}\n\n");
        page.extend(names.iter().map(|name| section(root.find_subcommand(name).unwrap())));
    }
    page
}

fn section(command: &Command) -> String {
    let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
    let (summary, details) = about.split_once("\n\n").map_or((&*about, ""), |(first, rest)| (first, rest));
    let usage = command.clone().render_usage().to_string();
    let usage: Vec<&str> = usage.lines().map(|line| line.trim_start_matches("Usage:").trim()).collect();
    let name = command.get_bin_name().unwrap();
    let mut section = format!("### {name}\n\n{summary}.\n\n```text\n{}\n```\n\n", usage.join("\n"));
    if !details.is_empty() {
        section += &format!("{}\n\n", details.replace('<', "\\<"));
    }
    let is_own = |arg: &&Arg| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help";
    section += &arguments(command.get_arguments().filter(is_own));
    section.extend(command.get_subcommands().map(self::section));
    section
}

fn arguments<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |arg: &Arg| {
        let short = arg.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
        let help = arg.get_long_help().or(arg.get_help()).map(ToString::to_string).unwrap_or_default();
        let mut meaning = help.replace('<', "\\<");
        if arg.get_action().takes_values() {
            let values: Vec<_> =
                arg.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
            if !values.is_empty() && !arg.is_hide_possible_values_set() {
                meaning += &format!(" [one of: {}]", values.join(", "));
            }
            meaning.extend(
                arg.get_default_values().iter().map(|value| format!(" [default: {}]", value.display())),
            );
        }
        [format!("{short}`{arg}`"), meaning]
    };
    table(["Argument", "Meaning"], arguments.map(row))
}
