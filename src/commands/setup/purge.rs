//! baton's own folders, which outlast `setup --remove` and go with `--purge`.

use std::io;

use baton_app::{App, AppError};
use baton_live::Client;
use baton_state::Env;
use serde::Serialize;
use serde_json::json;

use super::plan::Plan;
use crate::Context;
use crate::ui::{Output, Ui, ask, style};

#[derive(Serialize)]
pub struct Folder {
    kind: &'static str,
    path: String,
    holds: &'static str,
}

/// Those that exist.
pub fn folders(env: &Env) -> Vec<Folder> {
    let all = [
        ("settings", env.xdg_config().join("baton"), "config.toml"),
        ("data", env.data_dir(), "your keys, the archive, the handoff store, and what you have received"),
        ("state", env.state_dir(), "contacts, hosts, messages, and backups of agents' settings"),
        ("cache", env.cache_dir(), "the search index"),
    ];
    let existing = all.into_iter().filter(|(_, path, _)| path.symlink_metadata().is_ok());
    existing
        .map(|(kind, path, holds)| Folder { kind, path: path.to_string_lossy().into_owned(), holds })
        .collect()
}

pub fn print(ui: &Ui, out: &mut Output, folders: &[Folder]) -> io::Result<()> {
    folders.iter().try_for_each(|Folder { kind, path, holds }| {
        out.field(kind, &format!("{}  ({holds})", ui.tilde(path)))
    })
}

/// `plan` takes baton's entries out, which comes first since it needs the folders.
pub fn run(context: &Context, mut plan: Plan, is_agreed: bool, is_dry_run: bool) -> Result<(), AppError> {
    let Context { app: App { env, .. }, ui, .. } = context;
    let mut out = if context.json { ui.stderr() } else { ui.stdout() };
    plan.show(ui, &mut out)?;
    let mut deleted = folders(env);
    if !deleted.is_empty() {
        out.spans(&[(style::HEADING, "To be deleted")])?;
        print(ui, &mut out, &deleted)?;
    }
    out.finish()?;
    let will_write = !is_dry_run && (!plan.is_empty() || !deleted.is_empty());
    if will_write {
        context.app.refuse_inside_agent("setup --purge")?;
        let question = "Delete all this for good, with your keys and the sessions that only the archive has?";
        if !is_agreed && !ask::confirm(question, "--yes")? {
            return Err(AppError::declined("nothing was changed"));
        }
        plan.apply(env)?;
        Client::if_running(env).stop()?;
        deleted = folders(env);
        for Folder { path, .. } in &deleted {
            std::fs::remove_dir_all(path).map_err(baton_state::Error::io("remove", path))?;
        }
    }
    if context.json {
        let mut report = plan.json(will_write, &[]);
        (report["backups"], report["deleted"]) = (json!([]), json!(deleted));
        return Ok(ui.print_json(&report)?);
    }
    ui.note(match (will_write, is_dry_run) {
        (true, _) => "Deleted. Only the program itself is left.",
        (false, true) => "Dry run: nothing was changed.",
        (false, false) => "Nothing to remove.",
    });
    Ok(())
}
