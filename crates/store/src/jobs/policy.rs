//! `permission-policy.json`: what is allowed, by risk and by where it acts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use baton_state::Env;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::paths::real;
use super::{Classification, CommandRequest, Decision, PolicyVerdict, Risk};
use crate::agents_handoff::config::{beside, read_json};
use crate::{Error, Store};

const FILE: &str = "permission-policy.json";
const LISTS: [&str; 4] =
    ["denied_roots", "approved_workspaces", "personal_data_roots", "system_read_only_roots"];
const DENIED: [&str; 5] = [".ssh", ".gnupg", ".aws", ".kube", ".netrc"];
const PERSONAL: [&str; 5] = ["Desktop", "Documents", "Downloads", "Pictures", "Library"];
const SYSTEM: &[&str] = match baton_os::platform::IS_WINDOWS {
    true => &[r"C:\Program Files", r"C:\Program Files (x86)", r"C:\ProgramData", r"C:\Windows"],
    false => &["/bin", "/etc", "/lib", "/opt", "/sbin", "/usr", "/System"],
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CommandPolicy {
    /// `None` for the default.
    #[serde(skip_deserializing)]
    pub file: Option<String>,
    pub risk_to_level: BTreeMap<String, String>,
    pub grants: BTreeMap<String, String>,
    #[serde(default)]
    pub denied_roots: Vec<String>,
    #[serde(default)]
    pub approved_workspaces: Vec<String>,
    #[serde(default)]
    pub personal_data_roots: Vec<String>,
    #[serde(default)]
    pub system_read_only_roots: Vec<String>,
    #[serde(flatten, skip_serializing)]
    other: BTreeMap<String, serde_json::Value>,
}

impl CommandPolicy {
    /// The one that was named, or else the user's own followed by those of the project and the store.
    pub(crate) fn in_force(
        store: &Store<'_>,
        named: Option<&Path>,
        workspace: &Path,
    ) -> Result<Vec<Self>, Error> {
        let env = store.env;
        let (own, mut usual) = (env.config_file().with_file_name(FILE), Self::usual(env, workspace));
        if let Some(path) = named.map(|path| env.resolve(path)).or_else(|| own.exists().then_some(own)) {
            let mut chosen = Self::read(env, &path)?;
            // A policy adds to the denied roots, so that one which does not mention them leaves no key open.
            usual.denied_roots.retain(|root| !chosen.denied_roots.contains(root));
            chosen.denied_roots.append(&mut usual.denied_roots);
            usual = chosen;
        }
        let mut policies = vec![usual];
        if named.is_some() {
            return Ok(policies);
        }
        let nearest = workspace.ancestors().map(|dir| dir.join(FILE)).find(|path| path.exists());
        for path in nearest.into_iter().chain([store.root().join(FILE)]).filter(|path| path.exists()) {
            policies.push(Self::read(env, &path)?);
        }
        policies.dedup();
        Ok(policies)
    }

    fn read(env: &Env, path: &Path) -> Result<Self, Error> {
        let mut policy: Self = read_json(path)?;
        // Other keys are remarks, but a misspelt list would leave its paths open.
        let is_list =
            |key: &str| ["root", "workspace", "denied"].iter().any(|it| key.to_lowercase().contains(it));
        if let Some((key, _)) = policy.other.iter().find(|(key, value)| is_list(key) && value.is_array()) {
            let reason = format!("{key:?} is not one of {}", LISTS.join(", "));
            return Err(Error::BadFile { path: path.to_owned(), reason });
        }
        let dir = path.parent().unwrap_or(path);
        let Self { denied_roots, approved_workspaces, personal_data_roots, system_read_only_roots, .. } =
            &mut policy;
        for root in [denied_roots, approved_workspaces, personal_data_roots, system_read_only_roots]
            .into_iter()
            .flatten()
        {
            if root.contains('*') {
                let reason =
                    format!("{root:?} is a pattern, and a root is a folder with all that is below it");
                return Err(Error::BadFile { path: path.to_owned(), reason });
            }
            *root = text(&beside(env, dir, Path::new(root.trim())));
        }
        let upper = |word: &String| word.trim().to_uppercase();
        Ok(Self {
            file: Some(text(path)),
            risk_to_level: policy
                .risk_to_level
                .iter()
                .map(|(risk, level)| (upper(risk), upper(level)))
                .collect(),
            grants: policy
                .grants
                .iter()
                .map(|(level, grant)| (upper(level), grant.trim().to_lowercase()))
                .collect(),
            ..policy
        })
    }

    fn usual(env: &Env, workspace: &Path) -> Self {
        let grant = |risk: Risk| if risk <= Risk::R1 { "allow" } else { "needs_auth" };
        let in_home = |name: &&str| env.home().join(name);
        let own = [env.config_file().with_file_name(""), env.state_dir(), env.data_dir().join("identity")];
        Self {
            file: None,
            risk_to_level: Risk::ALL.map(|risk| (risk.name().into(), risk.default_level().into())).into(),
            grants: Risk::ALL.map(|risk| (risk.default_level().into(), grant(risk).into())).into(),
            denied_roots: DENIED.iter().map(in_home).chain(own).map(|path| text(&path)).collect(),
            approved_workspaces: vec![text(workspace)],
            personal_data_roots: PERSONAL.iter().map(in_home).map(|path| text(&path)).collect(),
            system_read_only_roots: SYSTEM.iter().map(|root| (*root).to_owned()).collect(),
            other: BTreeMap::new(),
        }
    }

    pub(crate) fn decide(&self, request: &CommandRequest, state_dir: &Path) -> Decision {
        let mut targets = request.targets.iter().map(|path| self.classify(path, state_dir));
        let first = targets.next();
        // A command names many paths that it only reads, so those count only where nothing may go.
        let closed = targets.find(|(class, _)| class.is_closed());
        let (classification, target) =
            closed.or(first).map_or((Classification::None, None), |(class, path)| (class, Some(text(&path))));
        let level = request.risk.and_then(|risk| self.risk_to_level.get(risk.name()));
        let (verdict, reason) = match level {
            Some(level) => self.verdict(level, classification, target.as_deref().unwrap_or_default()),
            None => (PolicyVerdict::Denied, "the policy does not know this risk".to_owned()),
        };
        let (action, policy) = (request.action.clone(), self.file.clone());
        Decision {
            verdict,
            reason,
            risk: request.risk,
            level: level.cloned(),
            classification,
            target,
            action,
            policy,
        }
    }

    fn verdict(&self, level: &str, classification: Classification, target: &str) -> (PolicyVerdict, String) {
        let is_read = level == Risk::R0.default_level();
        let denied = |what: &str| (PolicyVerdict::Denied, format!("{target} is {what}"));
        match classification {
            Classification::Denied => denied("under a denied root"),
            Classification::PersonalData => denied("personal data"),
            Classification::External => denied("outside every approved workspace"),
            Classification::ApprovedWorkspace | Classification::SystemReadOnly if is_read => {
                (PolicyVerdict::Allowed, format!("{target} may be read"))
            }
            Classification::SystemReadOnly => denied("only to be read"),
            Classification::ApprovedWorkspace | Classification::None => {
                match self.grants.get(level).map(String::as_str) {
                    Some("allow") => (PolicyVerdict::Allowed, format!("{level} is granted")),
                    Some("needs_auth") => (PolicyVerdict::NeedsAuth, format!("{level} needs your approval")),
                    _ => (PolicyVerdict::Denied, format!("{level} is not granted")),
                }
            }
        }
    }

    fn classify(&self, path: &Path, state_dir: &Path) -> (Classification, PathBuf) {
        let Some(target) = real(path) else { return (Classification::External, path.to_owned()) };
        let is_under = |root: &Path| real(root).is_some_and(|root| target.starts_with(root));
        let is_in = |roots: &[String]| roots.iter().any(|root| is_under(Path::new(root)));
        // To close too much is the safe mistake, and some file systems ignore these differences too.
        let is_loosely_in = |roots: &[String]| {
            let mut roots = roots.iter().filter_map(|root| real(Path::new(root)));
            roots.any(|root| folded(&target).starts_with(folded(&root)))
        };
        // A store may come with a project, whose link must not make a workspace of its target.
        let is_state = !state_dir.is_symlink() && is_under(state_dir);
        let classes = [
            (is_loosely_in(&self.denied_roots), Classification::Denied),
            (is_state || is_in(&self.approved_workspaces), Classification::ApprovedWorkspace),
            (is_loosely_in(&self.personal_data_roots), Classification::PersonalData),
            (is_in(&self.system_read_only_roots), Classification::SystemReadOnly),
        ];
        (
            classes
                .into_iter()
                .find(|(is_it, _)| *is_it)
                .map_or(Classification::External, |(_, class)| class),
            target,
        )
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Without letter case, and with one spelling for each accent.
fn folded(path: &Path) -> PathBuf {
    text(path).to_lowercase().nfc().collect::<String>().into()
}
