use baton_handoff::identity::{CardError, Error};

use super::{CliError, Kind};

impl From<CardError> for CliError {
    fn from(error: CardError) -> Self {
        Self::of(Kind::Usage, &error).hint(match error {
            CardError::Unknown => "give the line that `baton id` prints for them, or a file that holds it",
            CardError::Private => "give the card from `baton id`, or the .pub file; nothing was stored",
            CardError::Damaged => {
                "copy the whole line again; a card starts with baton-card and ends with its sum"
            }
            CardError::Several => "give one at a time",
            CardError::Unsupported => "ask for the card that `baton id` prints",
        })
    }
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        let failed = Self::of(Kind::Failed, &error);
        match error {
            Error::State(error) => error.into(),
            Error::Card(error) => error.into(),
            Error::BadName { .. } | Error::EmptyPassphrase => Self { kind: Kind::Usage, ..failed },
            Error::BadKey { .. } => failed.hint(
                "check identity.ssh_key in `baton config`, or restore the file; baton never replaces a key",
            ),
            Error::KeyLocked { .. } => {
                failed.hint("run this on a terminal; to sign, it is enough to load the key with `ssh-add`")
            }
            Error::SshAgent { .. } => {
                failed.hint("load the key with `ssh-add`, or name its private file in identity.ssh_key")
            }
            Error::NameTaken { .. } => {
                failed.hint("check with them that their keys changed, then give --replace")
            }
            Error::KeyTaken { .. } => failed.hint("give --replace to rename the contact"),
            Error::NoContact { .. } => {
                Self { kind: Kind::NotFound, ..failed }.hint("`baton trust list` shows the contacts")
            }
            Error::BadContact { name } => {
                failed.hint(format!("run `baton trust remove {name}`, and add them again"))
            }
            Error::CannotReceive { .. } => {
                failed.hint("ask for the card that `baton id` prints, and add it with --replace")
            }
            Error::NotForYou => failed.hint("give the sender the card that `baton id` prints"),
            Error::NeedsPassphrase => failed.hint("run this on a terminal, or set BATON_PASSPHRASE"),
            Error::TooCostly { .. } => {
                failed.hint("if you trust the file, open it with `age --decrypt` first")
            }
            Error::BadSignature | Error::Damaged => {
                Self { kind: Kind::Rejected, ..failed }.hint("ask the sender for it again")
            }
            Error::Generate { .. }
            | Error::WrongKeyPassphrase { .. }
            | Error::Seal(_)
            | Error::Read(_)
            | Error::WrongPassphrase => failed,
        }
    }
}
