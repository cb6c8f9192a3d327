use baton_app::AppError;
use baton_app::share::InitInbox;
use baton_inbox::Opened;
use baton_os::shell::Shell;

use crate::Context;
use crate::language::t;
use crate::ui::{Output, style};

/// Create your inbox, publish your card in it, and let others write to it
///
/// With REPOSITORY, it is your folder in a repository that your team shares, and baton remembers that one.
/// Otherwise it is where the settings say, or a private repository of yours on GitHub. It asks before it
/// creates a repository there. Run it again to invite someone else, or after your card changed.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// OWNER/REPO on GitHub, a git URL, or the path of a folder on a disk or a network share
    repository: Option<String>,

    /// Invite this GitHub user as a collaborator; repeat it or use commas for several
    #[arg(long, value_name = "LOGIN", value_delimiter = ',')]
    invite: Vec<String>,

    /// Publish your card even if the inbox has the card of another key
    #[arg(long)]
    replace: bool,

    /// Create the repository without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let ui = &context.ui;
    let request = InitInbox {
        repository: args.repository.clone(),
        invite: args.invite.clone(),
        replace: args.replace,
        yes: args.yes,
    };
    let setup = context.app.init_inbox(&request, context, |inbox| {
        if !context.json {
            print(ui.stdout(), inbox)?;
            ui.hint(&match inbox.shared {
                true => t!(
                    "hint-how-to-join",
                    name = inbox.owner,
                    repository = Shell::USERS.quote(&inbox.repository)
                ),
                false => t!("hint-how-to-send", name = inbox.owner, github = inbox.on_github),
            });
        }
        Ok(())
    })?;
    if context.json {
        ui.print_json(&setup)?;
    }
    Ok(())
}

fn print(
    mut out: Output,
    Opened { repository, folder, created, invited, fingerprint, .. }: &Opened,
) -> std::io::Result<()> {
    let folder = if folder.is_empty() { String::new() } else { format!(" ({folder})") };
    out.spans(&[
        (style::HEADING, &t!("inbox-heading", created = created)),
        (style::PLAIN, &format!("{repository}{folder}")),
    ])?;
    out.field(&t!("field-your-key"), fingerprint)?;
    for guest in invited {
        let facts = [Some(guest.login.as_str()), guest.name.as_deref(), guest.html_url.as_deref()];
        out.field(&t!("field-invited"), &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))?;
    }
    out.finish()
}
