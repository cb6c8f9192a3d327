//! Creating the user's inboxes.

use baton_inbox::{InboxClient, InitPlan, Login, Opened};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, AppError, Describe, Prompter, message};

pub struct InitInbox {
    /// Where the inbox is to be from now on. `None` for where the settings say.
    pub repository: Option<String>,
    /// GitHub users to invite, with or without `gh:`.
    pub invite: Vec<String>,
    /// Publish the user's card even if the inbox has the card of another key.
    pub replace: bool,
    /// The user has agreed in advance to creating a repository.
    pub yes: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct InboxSetup {
    /// One for each inbox that the settings ask for.
    pub inboxes: Vec<Opened>,
    pub warnings: Vec<String>,
}

impl App {
    /// `on_ready` is told of each inbox at once, because the next one may fail.
    pub fn init_inbox(
        &self,
        request: &InitInbox,
        prompter: &dyn Prompter,
        mut on_ready: impl FnMut(&Opened) -> Result<(), AppError>,
    ) -> Result<InboxSetup, AppError> {
        self.refuse_inside_agent("inbox init")?;
        let guests = request.invite.iter().map(|name| Login::parse(name.strip_prefix("gh:").unwrap_or(name)));
        let guests = guests.collect::<Result<Vec<_>, _>>()?;
        let setting = request.repository.as_deref().map(|it| baton_inbox::setting_for(&self.env, it));
        let changed = setting
            .as_ref()
            .map(|(key, value)| self.settings_with(key, value.as_str().into()))
            .transpose()?;
        let client = InboxClient::new(&self.env, changed.as_ref().unwrap_or(&self.settings))?;
        let plans = client.plan(&guests)?;
        // A folder is made only where the user has named one.
        for InitPlan { repository, is_private, .. } in
            plans.iter().filter(|it| it.will_create && it.is_on_github)
        {
            let question = message!("create-question", repository = repository, private = is_private);
            if !request.yes && !prompter.confirm(question, "--yes")? {
                return Err(AppError::declined(message!("nothing-created")));
            }
        }
        for plan in plans.iter().filter(|_| setting.is_some() && !request.yes) {
            let question = message!("other-files-question", repository = plan.repository);
            if client.holds_other_files(plan)? && !prompter.confirm(question, "--yes")? {
                return Err(AppError::declined(message!("nothing-created")));
            }
        }
        let mut setup = InboxSetup::default();
        for plan in plans {
            let inbox =
                client.carry_out(plan, request.replace, &mut |request| prompter.passphrase(request))?;
            inbox.warnings.iter().for_each(|warning| prompter.warn(warning.describe()));
            setup.warnings.extend(inbox.warnings.iter().map(ToString::to_string));
            on_ready(&inbox)?;
            setup.inboxes.push(inbox);
        }
        if let Some((key, value)) = setting {
            self.write_setting(key, Some(value.into()), prompter)?;
        }
        Ok(setup)
    }
}
