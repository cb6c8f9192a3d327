//! Trusting a card that is in the shared inbox, when it is first needed.

use baton_identity::Contacts;
use baton_inbox::{InboxClient, OfferedCard, Pinned};

use crate::caller::Caller;
use crate::prompter::confirm_if_possible;
use crate::{App, AppError, ErrorCode, Message, Prompter, message};

/// How the offer of a card ended.
pub(super) enum CardOffer {
    /// There is no such card, or the name is a contact's.
    None,
    Trusted,
    /// With the hint that says how to trust it later.
    NotTrusted(Message),
}

impl App {
    /// With a `fingerprint`, only a card that has it is offered. No flag answers the question.
    pub(super) fn offer_card(
        &self,
        name: &str,
        fingerprint: Option<&str>,
        prompter: &dyn Prompter,
    ) -> Result<CardOffer, AppError> {
        let is_contact = !Contacts::load(&self.env)?.keys_of(name).is_empty();
        let offered = if is_contact { None } else { self.shared_card(name)? };
        let Some(offered) = offered.filter(|it| fingerprint.is_none_or(|key| it.card.fingerprint() == key))
        else {
            return Ok(CardOffer::None);
        };
        let (repository, key) = (&offered.repository, offered.card.fingerprint());
        let question =
            message!("trust-card-question", name = name, repository = repository, fingerprint = key);
        let may_ask =
            !matches!(self.caller, Caller::AgentTool(_)) && self.refuse_inside_agent("trust add").is_ok();
        if may_ask && confirm_if_possible(prompter, question, "")? == Some(true) {
            return self.pin_offered(name, offered, false).map(|_| CardOffer::Trusted);
        }
        Ok(CardOffer::NotTrusted(message!("hint-trust-card", name = name, fingerprint = key)))
    }

    /// For a user who has got the fingerprint from its owner.
    pub(super) fn pin_by_fingerprint(
        &self,
        name: &str,
        fingerprint: &str,
        replace: bool,
    ) -> Result<Pinned, AppError> {
        let offered = self.shared_card(name)?.filter(|it| it.card.fingerprint() == fingerprint);
        let missing = || AppError::new(ErrorCode::NotFound, message!("no-such-card", name = name));
        self.pin_offered(name, offered.ok_or_else(missing)?, replace)
    }

    fn shared_card(&self, name: &str) -> Result<Option<OfferedCard>, AppError> {
        Ok(InboxClient::new(&self.env, &self.settings)?.offered_card(name)?)
    }

    fn pin_offered(&self, name: &str, offered: OfferedCard, replace: bool) -> Result<Pinned, AppError> {
        let OfferedCard { card, repository, account } = offered;
        let cards = vec![card];
        let added = Contacts::pin(&self.env, name, &cards, account.as_ref(), replace)?;
        Ok(Pinned { cards, repository: Some(repository), skipped: 0, added })
    }
}
