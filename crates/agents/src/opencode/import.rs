//! Hands an export to the installed OpenCode.

use std::path::Path;
use std::process::Command;

use baton_session::Conversation;
use baton_state::Env;

use super::export::Export;
use super::{AGENT, Version};
use crate::launch::process;
use crate::read::side_file;
use crate::{Error, Written};

pub(super) fn session(env: &Env, conversation: &Conversation) -> Result<Written, Error> {
    let program = AGENT.program(env)?;
    let cwd = Path::new(&conversation.cwd);
    let opencode = |arguments: &[&str]| offline(env, &program, cwd, arguments);
    let version = version(&mut opencode(&["--version"]))?;
    let mut export = Export::new(conversation, version, env.now());
    let model = (version == Version::One).then(|| default_model(env, cwd)).flatten();
    let document = export.render(model.as_deref().and_then(|model| model.split_once('/')));

    let folder = env.temporary_folder("baton-import-")?;
    let file = folder.path().join("session.json");
    std::fs::write(&file, document.to_string()).map_err(baton_os::FileError::at("write", &file))?;
    let mut import = match version {
        Version::One => opencode(&["import"]),
        // Otherwise it leaves a background service running.
        Version::Two => opencode(&["session", "import", "--standalone"]),
    };
    // It can exit 0 having imported nothing, and 1.x can fail having imported half.
    let outcome = process::run(import.arg(&file)).and_then(|output| {
        let is_imported = output.contains(&format!("Imported session: {}", export.id));
        if is_imported { Ok(()) } else { Err(process::failure(&import, &output)) }
    });
    if outcome.is_err() && version == Version::One {
        // This fails too if nothing was imported, and the first error is the one to report.
        drop(process::run(&mut opencode(&["session", "delete", &export.id])));
    }
    outcome.map(|()| export.id.into())
}

pub(super) fn remove(env: &Env, id: &str) -> Result<(), Error> {
    let program = AGENT.program(env)?;
    let opencode = |arguments: &[&str]| offline(env, &program, env.home(), arguments);
    let private = (version(&mut opencode(&["--version"]))? == Version::Two).then_some("--standalone");
    process::run(opencode(&["session", "delete", id]).args(private)).map(drop)
}

/// Nothing that baton asks of it needs the network.
fn offline(env: &Env, program: &Path, cwd: &Path, arguments: &[&str]) -> Command {
    let mut command = env.command_in(program, cwd);
    command.args(arguments).env("OPENCODE_DISABLE_MODELS_FETCH", "1").env("OPENCODE_DISABLE_AUTOUPDATE", "1");
    command
}

pub(super) fn version(command: &mut Command) -> Result<Version, Error> {
    let version = process::version(command)?;
    Ok(if version.starts_with("0.") || version.starts_with("1.") { Version::One } else { Version::Two })
}

/// `provider/model`, from OpenCode's settings or else the one that was last picked in it.
fn default_model(env: &Env, cwd: &Path) -> Option<String> {
    let global = env.xdg_config().join("opencode");
    let files = cwd
        .ancestors()
        .chain([global.as_path()])
        .flat_map(|dir| ["opencode.jsonc", "opencode.json"].map(|name| dir.join(name)));
    let inline = env.var("OPENCODE_CONFIG_CONTENT").map(side_file::parse);
    let files = env.path_var("OPENCODE_CONFIG").into_iter().chain(files);
    let mut settings = inline.into_iter().chain(files.map(|path| side_file::json(&path)));
    settings.find_map(|settings| settings["model"].as_str().map(str::to_owned)).or_else(|| {
        let state = side_file::json(&env.xdg_state().join("opencode/model.json"));
        let recent = &state["recent"][0];
        Some(format!("{}/{}", recent["providerID"].as_str()?, recent["modelID"].as_str()?))
    })
}
