use baton_app::{App, AppError};
use baton_identity::{Card, Identity};
use serde_json::{Value, json};

use crate::Context;
use crate::language::t;

pub fn run(context: &Context) -> Result<(), AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    let identity = Identity::load_or_create(env, settings)?;
    let card = identity.card();
    if context.json {
        let mut json = card_json(&card.name, card);
        json["signing_key_file"] = identity.signing_key_file().to_string_lossy().into();
        json["encryption_key_file"] = identity.encryption_key_file().to_string_lossy().into();
        return Ok(ui.print_json(&json)?);
    }
    let mut out = ui.stdout();
    out.line(&card.to_string())?;
    out.finish()?;
    ui.note(&t!("fingerprint", fingerprint = card.fingerprint()));
    ui.hint(&t!("hint-own-card", name = card.name));
    Ok(())
}

pub(super) fn card_json(name: &str, card: &Card) -> Value {
    json!({
        "card": card.to_string(),
        "name": name,
        "fingerprint": card.fingerprint(),
        "signing_key": card.signing_key(),
        "encryption_key": card.encryption_key(),
    })
}
