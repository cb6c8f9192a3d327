//! The trust notice and what is said of a bundle, which the libraries word in English.

use baton_bundle::{Status, Verdict};
use baton_git::{CodeState, LeftOut, MAX_FILE_BYTES, MAX_TOTAL_BYTES, Reason};
use baton_session::Provenance;
use baton_session::text::one_line;

use super::{Language, describe, translated};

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
pub fn reason(verdict: &Verdict) -> Option<String> {
    let translation = match (&verdict.refusal, verdict.status, &verdict.signer) {
        (Some(refusal), ..) => Some(describe(refusal)),
        (None, Status::NotAddressedToYou, _) => translated!("intact-for-another"),
        (None, Status::UnknownSigner, Some(signer)) => {
            translated!("intact-unknown", fingerprint = signer.fingerprint)
        }
        (None, ..) => None,
    };
    translation.or_else(|| verdict.reason.clone())
}

pub fn code_summary(code: &CodeState) -> Vec<String> {
    translate_code(code).unwrap_or_else(|| code.summary())
}

fn translate_code(code: &CodeState) -> Option<Vec<String>> {
    let mut first = match &code.branch {
        Some(branch) => translated!("code-branch", branch = branch)?,
        None => translated!("code-no-branch")?,
    };
    first.extend(code.base.iter().filter_map(|base| translated!("code-base", base = format!("{base:.12}"))));
    first.extend(code.remote.iter().filter_map(|remote| translated!("code-remote", remote = remote)));
    let subjects = code.subjects();
    let kinds = [
        ("commits", &subjects),
        ("staged", &code.staged),
        ("unstaged", &code.unstaged),
        ("untracked", &code.untracked),
        ("included", &code.included),
    ];
    let lists = kinds.into_iter().filter(|(_, names)| !names.is_empty()).map(|(kind, names)| {
        translated!("code-list", kind = kind, count = names.len(), names = CodeState::first_of(names))
    });
    let unfinished =
        code.unfinished.iter().map(|operation| translated!("code-unfinished", operation = operation));
    let (named, more) = code.first_left_out();
    let more = (more > 0).then(|| translated!("code-more-left-out", count = more));
    let lines = [Some(first)]
        .into_iter()
        .chain(lists)
        .chain(unfinished)
        .chain(named.into_iter().map(left_out))
        .chain(more);
    lines.map(|line| Some(one_line(&line?, 600))).collect()
}

fn left_out(LeftOut { path, commit, reason, line }: &LeftOut) -> Option<String> {
    let commit = commit.as_ref().map(|commit| format!("{:.12} ({})", commit.id, commit.subject));
    let path = path.as_ref().map(|path| line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")));
    let names: Vec<String> = commit.into_iter().chain(path).collect();
    let what = if names.is_empty() { translated!("code-branch-name")? } else { names.join(": ") };
    let most = if *reason == Reason::TooLarge { MAX_FILE_BYTES } else { MAX_TOTAL_BYTES };
    let reason = serde_json::json!(reason).as_str()?.to_owned();
    translated!("code-left-out", what = what, reason = reason, most = most >> 20)
}
