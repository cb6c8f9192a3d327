//! At its quota Gemini CLI opens a dialog, and tells neither its transcript nor a hook. Its telemetry does tell.
//! So for this one start, telemetry goes to a private file, with no prompts in it.

use std::path::Path;

use baton_os::platform;
use baton_os::process::Process;
use baton_state::Env;

use super::{Gemini, root};
use crate::read::json::{Json, with_parsed};
use crate::read::side_file;
use crate::run::{Activity, Flags, GrowingFile, Invocation, Observer, Runner, SessionState, Start};
use crate::{Error, refusal};

const FLAGS: Flags = Flags {
    switches: "-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --raw-output \
               --accept-raw-output-risk",
    lists: "--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions \
            --include-directories",
    first_only: "-p --prompt -i --prompt-interactive -r --resume --session-file --session-id -w --worktree",
};
const ENABLED: &str = "GEMINI_TELEMETRY_ENABLED";
const VARIABLES: [(&str, &str); 6] = [
    (ENABLED, "true"),
    ("GEMINI_TELEMETRY_TARGET", "local"),
    ("GEMINI_TELEMETRY_LOG_PROMPTS", "false"),
    ("GEMINI_TELEMETRY_TRACES_ENABLED", "false"),
    ("GEMINI_TELEMETRY_USE_COLLECTOR", "false"),
    // Milliseconds until an event is written.
    ("OTEL_BLRP_SCHEDULE_DELAY", "200"),
];
const SYSTEM_FOLDER: &str =
    platform::pick("/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli");
/// Each record is indented JSON.
const RECORD_END: &str = "\n}\n";

impl Runner for Gemini {
    fn invocation(&self, env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        // Its window would send the prompt before it has loaded the session, and so with none of the history.
        let is_one_turn = start.session.is_some() && start.typed_prompt().is_some();
        let flag = if is_one_turn { "--prompt" } else { "--prompt-interactive" };
        let prompt = start.typed_prompt().map(|prompt| format!("{flag}={prompt}"));
        let mut before = start.session.map(|id| vec!["--resume", id]).unwrap_or_default();
        before.extend(prompt.as_deref());
        let file = GrowingFile::create(start.folder.join("telemetry"))?;
        let mut variables = Vec::from_iter(VARIABLES.map(|(name, value)| (name, value.into())));
        variables.push(("GEMINI_TELEMETRY_OUTFILE", file.path.clone().into()));
        let telemetry = Telemetry { file, pid: None, last: None };
        let invocation =
            Invocation { is_one_turn, ..Invocation::new(start.between(&before, &[]), telemetry) };
        if has_own_telemetry(env) {
            let warning =
                "baton cannot see when Gemini CLI meets its limit, because its telemetry is already in use";
            return Ok(Invocation { warning: Some(warning.to_owned()), ..invocation });
        }
        Ok(Invocation { variables, ..invocation })
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}

/// It may be an audit trail, which must not be diverted.
fn has_own_telemetry(env: &Env) -> bool {
    let system =
        ["settings.json", "system-defaults.json"].map(|name| Path::new(SYSTEM_FOLDER).join(name)).into_iter();
    let moved =
        ["GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"].map(|name| env.path_var(name));
    let own = [root(env), env.cwd().join(".gemini")].map(|folder| folder.join("settings.json"));
    let mut files = system.chain(moved.into_iter().flatten()).chain(own);
    env.var(ENABLED).is_some_and(|value| ["true", "1"].contains(&value))
        || files.any(|path| side_file::json(&path)["telemetry"]["enabled"] == true)
}

struct Telemetry {
    file: GrowingFile,
    /// The first process to report. Any other is a Gemini CLI that this one started.
    pid: Option<u64>,
    last: Option<SessionState>,
}

impl Telemetry {
    fn take(&mut self, record: Json<'_>) -> Option<()> {
        let (event, pid) = (record.get("attributes"), process_id(record));
        let is_request =
            matches!(event.text("event.name"), "gemini_cli.api_request" | "gemini_cli.api_error");
        // Other roles are for side requests and subagents.
        if !is_request || !matches!(event.text("role"), "" | "main") {
            return None;
        }
        self.pid = self.pid.or(pid);
        let id = event.string("session.id").filter(|_| self.pid == pid)?;
        let failure = format!("{} {}", event.get("status_code").display(), event.text("error"));
        let limit = refusal::limit_in(&failure, event.time("event.timestamp")?, None);
        // Nothing says when a turn is over.
        let activity = limit.map_or(Activity::Working, Activity::Limited);
        self.last = Some(SessionState { id, activity, process: None });
        Some(())
    }
}

fn process_id(record: Json<'_>) -> Option<u64> {
    let mut pairs = record.get("resource").get("_rawAttributes").items().map(Json::items);
    pairs
        .find_map(|mut pair| {
            pair.next().filter(|name| name.as_str() == Some("process.pid")).and(pair.next())
        })?
        .as_count()
}

impl Observer for Telemetry {
    fn sessions(&mut self, _processes: &[Process]) -> Vec<SessionState> {
        for record in self.file.new_records(RECORD_END) {
            with_parsed(record, |record| self.take(record));
        }
        self.last.iter().cloned().collect()
    }
}
