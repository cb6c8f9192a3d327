use baton_app::{App, AppError};
use baton_inbox::{InboxClient, InitPlan, Login, Opened};
use serde_json::json;

use crate::Context;
use crate::language::{self, t};
use crate::ui::{Output, ask, style};

/// Create your inbox, publish your card in it, and let others write to it
///
/// It is a private repository of yours on GitHub, or your folder in the one that inbox.shared names. It
/// asks before it creates a repository. Run it again to invite someone else, or after your card changed.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Invite this GitHub user as a collaborator; repeat it or use commas for several
    #[arg(long, value_name = "LOGIN", value_delimiter = ',')]
    invite: Vec<String>,

    /// Publish your card even if the inbox has that of another key
    #[arg(long)]
    replace: bool,

    /// Create the repository without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    context.app.refuse_inside_agent("inbox init")?;
    let guests = args.invite.iter().map(|name| Login::parse(name.strip_prefix("gh:").unwrap_or(name)));
    let (guests, post) = (guests.collect::<Result<Vec<_>, _>>()?, InboxClient::new(env, settings)?);
    let plans = post.plan(&guests)?;
    for InitPlan { repository, is_private, .. } in plans.iter().filter(|plan| plan.will_create && !args.yes) {
        if !ask::confirm(&t!("create-question", repository = repository, private = is_private), "--yes")? {
            return Err(AppError::declined(&t!("nothing-created")));
        }
    }
    let (mut inboxes, mut warnings) = (Vec::new(), Vec::new());
    for plan in plans {
        let opened = post.carry_out(plan, args.replace, &mut |wanted| ask::unlock(env, wanted))?;
        ui.warn(&opened.warnings.iter().map(|warning| language::describe(warning)).collect::<Vec<_>>());
        warnings.extend(opened.warnings.iter().map(ToString::to_string));
        if !context.json {
            print(ui.stdout(), &opened)?;
            ui.hint(&t!("hint-how-to-send", name = opened.owner, github = opened.on_github));
        }
        inboxes.push(opened);
    }
    if context.json {
        ui.print_json(&json!({ "inboxes": inboxes, "warnings": warnings }))?;
    }
    Ok(())
}

fn print(
    mut out: Output,
    Opened { repository, folder, created, invited, .. }: &Opened,
) -> std::io::Result<()> {
    let folder = if folder.is_empty() { String::new() } else { format!(" ({folder})") };
    out.spans(&[
        (style::HEADING, &t!("inbox-heading", created = created)),
        (style::PLAIN, &format!("{repository}{folder}")),
    ])?;
    for guest in invited {
        let facts = [Some(guest.login.as_str()), guest.name.as_deref(), guest.html_url.as_deref()];
        out.field(&t!("field-invited"), &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))?;
    }
    out.finish()
}
