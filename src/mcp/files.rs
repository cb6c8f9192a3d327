//! The tools that pass files between sessions.

use baton_live::protocol::SessionAddress;
use baton_remote::files::{Files, OfferRecipient};
use baton_session::SessionKey;
use serde_json::json;

use super::arguments::{Parameter, Shape};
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
    let SessionAddress { who, host_id } =
        server.daemon.locate(Some(caller), arguments.required("session_id"))?;
    let project = server.daemon.standing(caller)?.session.cwd;
    let project = project.unwrap_or_else(|| server.env.cwd().to_string_lossy().into_owned());
    let (path, to) = (arguments.required("path"), OfferRecipient { host_id, session: Some(who) });
    let offered = files(server, caller).offer(path.as_ref(), to, Some(&project), &mut |_| false)?;
    let warnings = Some(offered.warnings).filter(|warnings| !warnings.is_empty());
    Ok(with_frames_escaped(joined(json!(offered.transfer), sparse(json!({ "warnings": warnings })))))
}

fn list_files(server: &Server, caller: &SessionKey, _: &Arguments) -> Answer {
    let mut transfers = files(server, caller).list()?;
    let more = transfers.drain(transfers.len().min(MAX_LISTED)..).count();
    Ok(quoting(sparse(json!({ "transfers": transfers, "more": (more > 0).then_some(more) }))))
}

fn accept_file(server: &Server, caller: &SessionKey, arguments: &Arguments) -> Answer {
    Ok(quoting(json!(files(server, caller).accept(arguments.required("transfer_id"), &mut |_| {})?)))
}

fn cancel_file(server: &Server, caller: &SessionKey, arguments: &Arguments) -> Answer {
    Ok(quoting(json!(files(server, caller).cancel(arguments.required("transfer_id"))?)))
}

fn files<'a>(server: &'a Server, caller: &SessionKey) -> Files<'a> {
    Files::new(&server.env, &server.daemon, Some(caller.clone()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_small() {
        let size = super::TOOLS.iter().map(|tool| tool.definition().to_string().len()).sum::<usize>();
        assert!(size <= 1_740, "{size} bytes");
    }
}
