//! The trust notice and what is said of a bundle, which the libraries word in English.

use baton_bundle::{TrustStatus, Verdict};
use baton_git::{CodeState, LeftOut, LeftOutReason, MAX_FILE_BYTES, MAX_TOTAL_BYTES};
use baton_session::Provenance;
use baton_session::text::one_line;

use crate::{Describe, Language, Message, translation};

macro_rules! translated {
    (in $language:expr, $($arguments:tt)*) => { $language.translate(translation!($($arguments)*)) };
}

pub fn provenance(language: Language, provenance: Provenance) -> Provenance {
    translate(language, &provenance).unwrap_or(provenance)
}

fn translate(language: Language, provenance: &Provenance) -> Option<Provenance> {
    let (sender, checks) = match provenance {
        Provenance::Signed { fingerprint, contact: Some(name), is_addressed_to_you } => {
            let checks = translated!(in language, "checked-contact", fingerprint = fingerprint, name = name, addressed = is_addressed_to_you);
            (name.clone(), checks?)
        }
        Provenance::Signed { fingerprint, contact: None, is_addressed_to_you } => (
            translated!(in language, "unknown-signer")?,
            translated!(in language, "checked-stranger", fingerprint = fingerprint, addressed = is_addressed_to_you)?,
        ),
        Provenance::Link { login, url, signature_verified } => (
            login.clone(),
            translated!(in language, "checked-link", login = login, url = url, signed = signature_verified)?,
        ),
        Provenance::Unsigned => {
            (translated!(in language, "unknown-sender")?, translated!(in language, "checked-nothing")?)
        }
        _ => return None,
    };
    let extents = [
        translated!(in language, "notice-opening", sender = sender)?,
        translated!(in language, "notice-closing", sender = sender)?,
    ];
    let rules = translated!(in language, "notice-rules")?;
    Some(Provenance::Translated {
        sender,
        notices: extents.map(|extent| format!("{extent}\n{checks}\n{rules}")),
    })
}

/// Why a bundle is not trusted.
pub fn reason(verdict: &Verdict) -> Option<Message> {
    let translation = match (&verdict.refusal, verdict.status, &verdict.signer) {
        (Some(refusal), ..) => Some(refusal.describe()),
        (None, TrustStatus::NotAddressedToYou, _) => translation!("intact-for-another"),
        (None, TrustStatus::UnknownSigner, Some(signer)) => {
            translation!("intact-unknown", fingerprint = signer.fingerprint)
        }
        (None, ..) => None,
    };
    Some(Message::with_translation(verdict.reason.clone()?, translation))
}

pub fn code_summary(language: Language, code: &CodeState) -> Vec<String> {
    let code = as_checked_out(language, code);
    translate_code(language, &code).unwrap_or_else(|| code.summary())
}

/// The state with the branch that the checkout is on, beside the name under which the work travels.
fn as_checked_out(language: Language, code: &CodeState) -> CodeState {
    let renamed_from = code.captured.as_ref().and_then(|captured| captured.renamed_from.as_ref());
    let both = renamed_from.zip(code.branch.as_ref()).map(|(here, there)| {
        translated!(in language, "code-branch-as", here = here, there = there)
            .unwrap_or_else(|| format!("{here}, as {there}"))
    });
    CodeState { branch: both.or_else(|| code.branch.clone()), ..code.clone() }
}

fn translate_code(language: Language, code: &CodeState) -> Option<Vec<String>> {
    let mut first = match &code.branch {
        Some(branch) => translated!(in language, "code-branch", branch = branch)?,
        None => translated!(in language, "code-no-branch")?,
    };
    first.extend(
        code.base
            .iter()
            .filter_map(|base| translated!(in language, "code-base", base = format!("{base:.12}"))),
    );
    first.extend(
        code.remote.iter().filter_map(|remote| translated!(in language, "code-remote", remote = remote)),
    );
    let subjects = code.subjects();
    let kinds = [
        ("commits", &subjects),
        ("staged", &code.staged),
        ("unstaged", &code.unstaged),
        ("untracked", &code.untracked),
        ("included", &code.included),
    ];
    let lists = kinds.into_iter().filter(|(_, names)| !names.is_empty()).map(|(kind, names)| {
        translated!(in language, "code-list", kind = kind, count = names.len(), names = CodeState::first_of(names))
    });
    let unfinished = code
        .unfinished
        .iter()
        .map(|operation| translated!(in language, "code-unfinished", operation = operation));
    let (named, more) = code.first_left_out();
    let more = (more > 0).then(|| translated!(in language, "code-more-left-out", count = more));
    let lines = [Some(first)]
        .into_iter()
        .chain(lists)
        .chain(unfinished)
        .chain(named.into_iter().map(|each| left_out(language, each)))
        .chain(more);
    lines.map(|line| Some(one_line(&line?, 600))).collect()
}

fn left_out(language: Language, LeftOut { path, commit, reason, line }: &LeftOut) -> Option<String> {
    let commit = commit.as_ref().map(|commit| format!("{:.12} ({})", commit.id, commit.subject));
    let path = path.as_ref().map(|path| line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")));
    let names: Vec<String> = commit.into_iter().chain(path).collect();
    let what =
        if names.is_empty() { translated!(in language, "code-branch-name")? } else { names.join(": ") };
    let most = if *reason == LeftOutReason::TooLarge { MAX_FILE_BYTES } else { MAX_TOTAL_BYTES };
    let reason = variant_name(reason);
    translated!(in language, "code-left-out", what = what, reason = reason, most = most >> 20)
}

/// An enum's value as JSON spells it, by which a message selects its wording.
pub(crate) fn variant_name(variant: &impl serde::Serialize) -> String {
    serde_json::to_value(variant).and_then(serde_json::from_value).unwrap_or_default()
}
