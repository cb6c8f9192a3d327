use baton_app::{App, AppError};
use baton_state::{Origin, Setting};
use serde_json::{Value, json};

use crate::Context;
use crate::ui::style;

pub fn run(context: &Context) -> Result<(), AppError> {
    let Context { app: App { env, settings, .. }, ui, .. } = context;
    let paths = [
        ("config", env.config_file()),
        ("data", env.data_dir()),
        ("state", env.state_dir()),
        ("cache", env.cache_dir()),
    ];
    let paths = paths.map(|(name, path)| (name, path.to_string_lossy().into_owned()));
    if context.json {
        let settings: Vec<Value> = settings.all().iter().map(setting_json).collect();
        return Ok(ui.print_json(&json!({ "settings": settings, "paths": Value::from_iter(paths) }))?);
    }
    let assignments: Vec<String> =
        settings.all().iter().map(|setting| format!("{} = {}", setting.key, setting.value)).collect();
    let width = assignments.iter().map(String::len).max().unwrap_or(0);
    let mut out = ui.stdout();
    for (assignment, setting) in assignments.iter().zip(settings.all()) {
        let origin = format!("# {}", ui.tilde(&setting.origin.to_string()));
        out.spans(&[(style::PLAIN, &format!("{assignment:width$}  ")), (style::DIM, &origin)])?;
    }
    out.line("")?;
    paths.iter().try_for_each(|(name, path)| {
        out.spans(&[(style::DIM, &format!("# {name:6}  {}", ui.tilde(path)))])
    })?;
    Ok(out.finish()?)
}

fn setting_json(Setting { key, value, origin }: &Setting) -> Value {
    let source = match origin {
        Origin::Flag(_) => "flag",
        Origin::Variable(_) => "environment",
        Origin::File(_) => "file",
        Origin::Default => "default",
    };
    json!({ "key": key, "value": value, "source": source, "origin": origin.to_string() })
}
