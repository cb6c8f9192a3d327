//! Decides what `baton setup` adds, from the request, the settings and the user's answers.

use baton_agents::Agent;
use baton_agents::install::{ConfigEntry, Launch, SetupDirection};
use baton_link::NetworkMode;
use baton_live::service::LoginService;
use baton_state::{Flag, Settings};

use super::plan::Step;
use super::request::{AddOptions, SetupPrompter, SetupRequest};
use crate::{App, AppError, ErrorCode};

const INTRODUCTION: &str = "This gives your agents baton's tools, with which they can search your sessions, \
    message each other and hand off a task. Nothing is written until you have seen the changes and said yes. \
    To set up only some agents, name them with --agents.\n";

pub(super) struct Choices<'a> {
    pub app: &'a App,
    pub request: &'a SetupRequest,
    pub options: &'a AddOptions,
    pub launch: &'a Launch,
    /// `None` if no question is to be asked.
    pub prompter: Option<&'a dyn SetupPrompter>,
}

impl Choices<'_> {
    /// One step for each agent to set up, and then one for baton's own settings.
    pub fn steps(&self, candidates: Vec<Agent>) -> Result<Vec<Step>, AppError> {
        let agents = self.agents(candidates)?;
        if let Some(prompter) = self.prompter.filter(|_| !self.is_network_only()) {
            prompter.explain(INTRODUCTION);
        }
        let (env, builds) = (&self.app.env, self.auto_builds());
        let step = |agent: Agent| {
            Step::plan(env, Some(agent), &agent.entries_for(env, self.launch, builds), SetupDirection::Add)
        };
        let mut steps = agents.into_iter().map(step).collect::<Result<Vec<_>, _>>()?;
        let has_agent = !steps.is_empty();
        let mut settings = self.archive_settings(has_agent)?;
        settings.extend(self.history_setting(has_agent)?);
        settings.extend(self.network_settings()?);
        settings.extend(self.store_setting());
        steps.push(Step::plan(&self.app.env, None, &settings, SetupDirection::Add)?);
        Ok(steps)
    }

    pub fn wants_service(&self, service: &LoginService) -> Result<bool, AppError> {
        if self.request.skip_service || service.is_current(self.launch) {
            return Ok(false);
        }
        let is_wanted = self.options.service || service.is_installed();
        if is_wanted {
            service.check(self.launch)?;
        }
        Ok(is_wanted)
    }

    /// Someone who only wants to link two hosts has not asked for their agents' files to be edited.
    fn is_network_only(&self) -> bool {
        let AddOptions { archive_all, service, auto_build, .. } = *self.options;
        let asks_for_more =
            !self.request.agents.is_empty() || archive_all || service || auto_build == Some(true);
        self.options.names_network() && !asks_for_more
    }

    fn agents(&self, mut agents: Vec<Agent>) -> Result<Vec<Agent>, AppError> {
        if self.request.agents.is_empty() {
            agents.retain(|agent| !self.is_network_only() && agent.is_present(&self.app.env));
        }
        let AddOptions { archive_all, service, all_history, .. } = *self.options;
        let has_other_work = archive_all || service || all_history || self.options.names_network();
        if agents.is_empty() && !has_other_work {
            let names: Vec<_> = Agent::installable().map(Agent::name).collect();
            return Err(AppError::new(ErrorCode::NotFound, "no agent is installed")
                .hint(format!("install one of {}, or name it with --agents", names.join(", "))));
        }
        Ok(agents)
    }

    fn archive_settings(&self, has_agent: bool) -> Result<Vec<ConfigEntry>, AppError> {
        const BEFORE_CLEANUP: &str = "archive.before_cleanup";
        let App { env, settings, .. } = self.app;
        let AddOptions { archive_all, no_archive, .. } = *self.options;
        let mut entries =
            Vec::from_iter(archive_all.then(|| ConfigEntry::setting(env, "archive.enabled", true)));
        let is_decided =
            archive_all || no_archive || settings.archive_enabled() || settings.is_given(BEFORE_CLEANUP);
        if no_archive && settings.archive_before_cleanup() {
            entries.push(ConfigEntry::setting(env, BEFORE_CLEANUP, false));
        } else if has_agent && !is_decided {
            let question = "Keep the sessions that Claude Code and Gemini CLI delete after 30 days?";
            entries.push(ConfigEntry::setting(env, BEFORE_CLEANUP, self.suggest(question)?));
        }
        Ok(entries)
    }

    fn history_setting(&self, has_agent: bool) -> Result<Option<ConfigEntry>, AppError> {
        const KEY: &str = "security.agent_history";
        let reads_all = if self.options.all_history {
            self.app.refuse_inside_agent("setup --all-history")?;
            true
        } else if let Some(prompter) = self.prompter.filter(|_| has_agent && !self.app.settings.is_given(KEY))
        {
            let question =
                "An agent can read the sessions of its own project. Let it read those of every project?";
            prompter.confirm(question.into(), "--all-history")?
        } else {
            return Ok(None);
        };
        Ok(Some(ConfigEntry::setting(&self.app.env, KEY, if reads_all { "all" } else { "project" })))
    }

    fn network_settings(&self) -> Result<Vec<ConfigEntry>, AppError> {
        let (env, AddOptions { network, relay, host_name, .. }) = (&self.app.env, self.options);
        let mode = network.or(relay.as_ref().map(|_| NetworkMode::Relay));
        if mode == Some(NetworkMode::Relay) && relay.is_none() && self.app.settings.relay_url().is_none() {
            return Err(AppError::usage("relay mode needs a relay").hint("name it with --relay URL"));
        }
        if let Some(url) = relay {
            // This refuses a URL that the setting would not accept.
            Settings::resolve(env, &[Flag { name: "--relay", key: "network.relay", value: url.clone() }])?;
        }
        let given = [
            ("network.mode", mode.map(NetworkMode::name)),
            ("network.relay", relay.as_deref()),
            ("network.name", host_name.as_deref()),
        ];
        Ok(given
            .into_iter()
            .filter_map(|(key, value)| Some(ConfigEntry::setting(env, key, value?)))
            .collect())
    }

    fn store_setting(&self) -> Option<ConfigEntry> {
        let builds =
            self.options.auto_build.filter(|builds| *builds || self.app.settings.store_auto_build())?;
        Some(ConfigEntry::setting(&self.app.env, "store.auto_build", builds))
    }

    fn auto_builds(&self) -> bool {
        self.options.auto_build.unwrap_or_else(|| self.app.settings.store_auto_build())
    }

    /// The answer is yes if nobody is asked.
    fn suggest(&self, question: &str) -> Result<bool, AppError> {
        let answer = self.prompter.map(|prompter| prompter.suggest(question.into())).transpose()?;
        Ok(answer.flatten().unwrap_or(true))
    }
}
