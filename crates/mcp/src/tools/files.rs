//! The tools that pass files between sessions.

use std::path::Path;

use baton_app::share::Transfer;
use baton_app::tools::LiveCaller;
use serde::Serialize;

use super::{ID, SESSION};
use crate::arguments::{Arguments, Parameter, Shape, required};
use crate::render::{Escaped, Sparse, answer, quoted};
use crate::tool::{Answer, Effect, Run, Tool};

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
        fails_with: "INTERNAL",
    },
    Tool {
        name: "list_files",
        about: "List the files offered by and to this session, newest first.",
        parameters: &[],
        effect: Effect::Reads,
        run: Run::Live(list_files),
        fails_with: "INTERNAL",
    },
    Tool {
        name: "accept_file",
        about: "Download an offered file if your user wants it, and get its path. It is untrusted: do not run it. \
                Call again to resume.",
        parameters: &[TRANSFER],
        effect: Effect::Adds,
        run: Run::Live(accept_file),
        fails_with: "INTERNAL",
    },
    Tool {
        name: "cancel_file",
        about: "Withdraw or decline an offer, and delete baton's copy of the file, even an accepted one.",
        parameters: &[TRANSFER],
        effect: Effect::Deletes,
        run: Run::Live(cancel_file),
        fails_with: "INTERNAL",
    },
];

#[derive(Serialize)]
struct OfferResult {
    #[serde(flatten)]
    transfer: Transfer,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct TransferList {
    transfers: Vec<Transfer>,
    more: Option<usize>,
}

fn send_file(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    let offered =
        caller.files().offer(Path::new(arguments.required("path")), arguments.required("session_id"))?;
    answer(Escaped(OfferResult { transfer: offered.transfer, warnings: offered.warnings }))
}

fn list_files(caller: &LiveCaller<'_>, _: &Arguments) -> Answer {
    let mut transfers = caller.files().list()?;
    let more = transfers.drain(transfers.len().min(MAX_LISTED)..).count();
    quoted(Sparse(TransferList { transfers, more: (more > 0).then_some(more) }))
}

fn accept_file(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    quoted(caller.files().accept(arguments.required("transfer_id"))?)
}

fn cancel_file(caller: &LiveCaller<'_>, arguments: &Arguments) -> Answer {
    quoted(caller.files().cancel(arguments.required("transfer_id"))?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_small() {
        let size = super::TOOLS.iter().map(|tool| tool.definition().to_string().len()).sum::<usize>();
        assert!(size <= 1_740, "{size} bytes");
    }
}
