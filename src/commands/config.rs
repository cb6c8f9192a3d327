use baton_app::AppError;
use baton_app::setup::{ConfigPaths, ConfigReport};

use crate::Context;
use crate::ui::style;

pub fn run(Context { app, ui, json }: &Context) -> Result<(), AppError> {
    let report = app.config();
    if *json {
        return Ok(ui.print_json(&report)?);
    }
    let ConfigReport { settings, paths: ConfigPaths { config, data, state, cache } } = report;
    let assignments: Vec<String> =
        settings.iter().map(|setting| format!("{} = {}", setting.key, setting.value)).collect();
    let width = assignments.iter().map(String::len).max().unwrap_or(0);
    let mut out = ui.stdout();
    for (assignment, setting) in assignments.iter().zip(&settings) {
        let origin = format!("# {}", ui.tilde(&setting.origin));
        out.spans(&[(style::PLAIN, &format!("{assignment:width$}  ")), (style::DIM, &origin)])?;
    }
    out.line("")?;
    for (name, path) in [("config", config), ("data", data), ("state", state), ("cache", cache)] {
        out.spans(&[(style::DIM, &format!("# {name:6}  {}", ui.tilde(&path)))])?;
    }
    Ok(out.finish()?)
}
