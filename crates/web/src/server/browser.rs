//! Opens the user's browser.

use std::process::Stdio;

use baton_app::{AppError, ErrorCode};
use baton_os::shell::Shell;
use baton_os::{FileError, platform, temp};
use baton_state::Env;
use maud::{DOCTYPE, html};

/// Other users can read a program's arguments. So the browser is given a private file that leads to `url`, and
/// that lasts as long as the folder which is returned.
pub(super) fn open(env: &Env, url: &str) -> Result<temp::Folder, AppError> {
    // A browser from Snap can read the home's visible folders, and no temporary one.
    let folder = match env.home().join("snap").is_dir() {
        true => temp::folder(env.home(), "baton-web-").map_err(FileError::at("write", env.home()))?,
        false => env.temporary_folder("baton-web-")?,
    };
    let page = html! { (DOCTYPE) meta http-equiv="refresh" content={ "0; url=" (url) }; a href=(url) { "Open baton" } };
    let file = folder.path().join("open.html");
    baton_os::fs::write_new(&file, page.0.as_bytes())?;

    let chosen = env.var("BROWSER").and_then(|words| Shell::USERS.split(words)).unwrap_or_default();
    let program = chosen.first().map_or(platform::pick("xdg-open", "open", "explorer"), String::as_str);
    let mut command = env.command(program);
    command.args(chosen.iter().skip(1).filter(|word| *word != "%s")).arg(file);
    let started = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let mut child = started
        .map_err(|error| AppError::new(ErrorCode::Failed, format!("cannot start {program}: {error}")))?;
    std::thread::spawn(move || child.wait());
    Ok(folder)
}
