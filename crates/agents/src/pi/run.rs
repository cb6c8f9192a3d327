//! Pi loads `run.ts` as an extension for this one start.

use baton_state::Env;

use super::Pi;
use crate::Error;
use crate::run::{Flags, Invocation, PluginReports, Runner, Start};

const FLAGS: Flags = Flags {
    switches: "-p --print -a --approve -na --no-approve -nt --no-tools -nbt --no-builtin-tools -ne --no-extensions \
               -ns --no-skills -np --no-prompt-templates -nc --no-context-files --no-mcp --no-themes --offline \
               --verbose",
    lists: "",
    first_only: "-c --continue -r --resume --session --session-id --fork -n --name",
};

impl Runner for Pi {
    fn invocation(&self, _env: &Env, start: &Start<'_>) -> Result<Invocation, Error> {
        let path = start.folder.join("baton-run.ts");
        let reports = PluginReports::install(start, &path, include_str!("run.ts"), None)?;
        let path = path.to_string_lossy();
        let mut before = Vec::from_iter(start.is_headless.then_some("--print"));
        before.extend(
            ["--extension", &path]
                .into_iter()
                .chain(start.session.into_iter().flat_map(|id| ["--session", id])),
        );
        // Pi would take `@name` for a file.
        let prompt = start
            .typed_prompt()
            .map(|text| format!("{}{text}", if text.starts_with('@') { " " } else { "" }));
        let after = prompt.as_deref().map(|prompt| vec!["--", prompt]).unwrap_or_default();
        Ok(Invocation::new(start.between(&before, &after), reports))
    }

    fn flags(&self) -> &'static Flags {
        &FLAGS
    }
}
