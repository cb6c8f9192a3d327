use baton_app::AppError;

use crate::Context;
use crate::language::t;

pub fn run(context: &Context) -> Result<(), AppError> {
    let (ui, own) = (&context.ui, context.app.own_card()?);
    if context.json {
        return Ok(ui.print_json(&own)?);
    }
    let mut out = ui.stdout();
    out.line(&own.card.card)?;
    out.finish()?;
    ui.note(&t!("fingerprint", fingerprint = own.card.fingerprint));
    ui.hint(&t!("hint-own-card", name = own.card.name));
    Ok(())
}
