//! Where `resume` would otherwise surprise: an old session, or a directory other than this one.

use std::path::Path;

use baton_agents::Source;
use baton_app::{App, AppError};
use baton_handoff::ResumeOptions;
use baton_history::Task;
use baton_state::Env;

use crate::Context;
use crate::ui::ask;

/// A command from the shell's history may name a session that the work has since left.
pub(super) fn named_or_head(
    env: &Env,
    named: &Source,
    request: &ResumeOptions<'_>,
) -> Result<Source, AppError> {
    if request.will_launch && ask::is_possible() {
        let summary = named.read_summary()?;
        if let Some(head) = Task::of(env, named, &summary).later_than(&summary) {
            let name = head.summary.session.short_reference();
            if ask::suggest(&format!("This task has later work in {name}. Go on from there instead?"))? {
                return Ok(head.source.clone());
            }
        }
    }
    Ok(named.clone())
}

/// For the head of this checkout's task, which may have last worked in another worktree.
pub(super) fn in_this_checkout<'a>(
    Context { app: App { env, .. }, ui, .. }: &Context,
    head: &Source,
    mut request: ResumeOptions<'a>,
) -> Result<ResumeOptions<'a>, AppError> {
    let Some(cwd) = head.read_summary()?.session.cwd.filter(|_| request.cwd.is_none()) else {
        return Ok(request);
    };
    let (cwd, shown) = (Path::new(&cwd), ui.tilde(&cwd));
    if !cwd.is_dir() {
        ui.warn(&[format!("{shown} is gone, so the task goes on in this directory")]);
        request.cwd = Some(env.cwd().to_owned());
    } else if cwd.canonicalize().is_ok_and(|cwd| env.checkout_of(&cwd) != env.checkout_of(env.cwd())) {
        ui.warn(&[format!("the task goes on in {shown}, where it last worked; `--cwd .` brings it here")]);
    }
    Ok(request)
}
