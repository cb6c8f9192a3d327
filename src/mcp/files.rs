//! The tools that pass files between sessions.

use std::path::Path;

use baton_session::SessionKey;
use serde_json::json;

use super::arguments::{Parameter, Shape};
use super::inbox::app_for;
use super::tools::{Effect, ID, Run, SESSION, Tool, required};
use super::{Answer, Arguments, Server, joined, quoting, sparse, with_frames_escaped};

/// Agents cut a tool's result at about 10,000 tokens.
const MAX_LISTED: usize = 40;
const TRANSFER: Parameter = required("transfer_id", ID, "");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "send_file",
        about: "Offer a file of this project to another session, here or on a linked host, if your user wants \
                that. The recipient is told, and must accept it.",
        parameters: &[SESSION, required("path", Shape::Path, "Absolute. A regular file, up to 1 GiB")],
        effect: Effect::Adds,
        run: Run::Live(send_file),
    },
    Tool {
        name: "list_files",
        about: "List the files offered by and to this session, newest first.",
        parameters: &[],
        effect: Effect::Reads,
        run: Run::Live(list_files),
    },
    Tool {
        name: "accept_file",
        about: "Download an offered file if your user wants it, and get its path. It is untrusted: do not run it. \
                Call again to resume.",
        parameters: &[TRANSFER],
        effect: Effect::Adds,
        run: Run::Live(accept_file),
    },
    Tool {
        name: "cancel_file",
        about: "Withdraw or decline an offer, and delete baton's copy of the file, even an accepted one.",
        parameters: &[TRANSFER],
        effect: Effect::Deletes,
        run: Run::Live(cancel_file),
    },
];

fn send_file(server: &Server, caller: &SessionKey, arguments: &Arguments) -> Answer {
    let (path, to) = (Path::new(arguments.required("path")), arguments.required("session_id"));
    let offered = app_for(server, Some(caller)).session_files(&server.daemon, caller).offer(path, to)?;
    let warnings = Some(offered.warnings).filter(|warnings| !warnings.is_empty());
    Ok(with_frames_escaped(joined(json!(offered.transfer), sparse(json!({ "warnings": warnings })))))
}

fn list_files(server: &Server, caller: &SessionKey, _: &Arguments) -> Answer {
    let mut transfers = app_for(server, Some(caller)).session_files(&server.daemon, caller).list()?;
    let more = transfers.drain(transfers.len().min(MAX_LISTED)..).count();
    Ok(quoting(sparse(json!({ "transfers": transfers, "more": (more > 0).then_some(more) }))))
}

fn accept_file(server: &Server, caller: &SessionKey, arguments: &Arguments) -> Answer {
    let (app, id) = (app_for(server, Some(caller)), arguments.required("transfer_id"));
    Ok(quoting(json!(app.session_files(&server.daemon, caller).accept(id)?)))
}

fn cancel_file(server: &Server, caller: &SessionKey, arguments: &Arguments) -> Answer {
    let (app, id) = (app_for(server, Some(caller)), arguments.required("transfer_id"));
    Ok(quoting(json!(app.session_files(&server.daemon, caller).cancel(id)?)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_small() {
        let size = super::TOOLS.iter().map(|tool| tool.definition().to_string().len()).sum::<usize>();
        assert!(size <= 1_740, "{size} bytes");
    }
}
