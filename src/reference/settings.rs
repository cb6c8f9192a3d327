use baton_state::{SettingSpec, Settings};

use super::table;

const INTRODUCTION: &str = r#"# Settings

Settings go in `~/.config/baton/config.toml`:

```toml
[resume]
budget = 50000
```

Each setting also has an environment variable, such as `BATON_RESUME_BUDGET` for `resume.budget`. A flag wins over the
variable, which wins over the file. `baton config` prints each value and where it came from.

"#;

pub fn page() -> String {
    let row = |spec: &SettingSpec| {
        let default = Some(spec.default_value().to_string()).filter(|text| text != "\"\"" && text != "[]");
        let only = if spec.is_file_only() { " Only `config.toml` can set it." } else { "" };
        [
            format!("`{}`", spec.key),
            format!("{}{only}", spec.description),
            spec.values(),
            default.map_or_else(|| "not set".to_owned(), |text| format!("`{text}`")),
        ]
    };
    INTRODUCTION.to_owned()
        + &table(["Setting", "Meaning", "Takes", "Default"], Settings::specs().iter().map(row))
}
