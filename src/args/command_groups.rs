//! The list of commands in `baton --help`, grouped by what the user wants to do.

use std::fmt::Write;

use clap::Command;

pub const GROUPS: [(&str, &[&str]); 6] = [
    ("Continue", &["resume", "run", "brief", "prune", "demo"]),
    ("Find", &["list", "search", "show", "blame", "usage", "web", "archive", "index"]),
    ("Hand over", &["pack", "verify", "id", "trust", "send", "inbox", "store"]),
    ("Live", &["live", "follow", "tell"]),
    ("Machines", &["invite", "join", "peers", "team", "files"]),
    ("Set up", &["setup", "doctor", "config", "service", "completions"]),
];
/// Agents run these, and users have no need to.
pub const FOR_AGENTS: [&str; 2] = ["mcp", "hook"];

/// Gives a built command the grouped list, in the place of clap's own.
pub fn apply(root: Command) -> Command {
    let (heading, name_style) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let mut list = String::new();
    for (title, names) in GROUPS {
        writeln!(list, "{heading}{title}:{heading:#}").unwrap_or_default();
        for name in names {
            let about = root.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            writeln!(list, "  {name_style}{name:<12}{name_style:#} {about}").unwrap_or_default();
        }
        list.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    let more = format!(
        "Run `baton COMMAND --help` for a command's flags. Agents run `baton {}` themselves.",
        FOR_AGENTS.join("` and `baton ")
    );
    root.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}\n\n{more}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group_and_fits_on_a_line() {
        let mut root = crate::args::Cli::command();
        root.build();
        let shown = || root.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
        let mut names: Vec<&str> = shown().map(Command::get_name).chain(FOR_AGENTS).collect();
        let mut grouped: Vec<&str> =
            GROUPS.iter().flat_map(|(_, names)| *names).copied().chain(FOR_AGENTS).collect();
        names.sort_unstable();
        names.dedup();
        grouped.sort_unstable();
        assert_eq!(names, grouped);
        for command in shown() {
            assert!(command.get_about().unwrap().to_string().len() <= 85, "{}", command.get_name());
        }
    }
}
