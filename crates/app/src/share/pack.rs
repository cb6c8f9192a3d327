//! Writing a session and its code as a bundle.

use std::path::{Path, PathBuf};

use baton_bundle::handoff_json::Additions;
use baton_bundle::{Draft, EncryptedCopy, Manifest, PackOptions, Recipient};
use baton_identity::{Contact, Contacts, Identity, Lock};
use baton_inbox::ReceivedItems;
use baton_os::fs::RealPath;
use baton_session::Session;
use schemars::JsonSchema;
use serde::Serialize;

use super::preview::{self, ContentFile, Preview, PreviewField};
use crate::{App, AppError, ErrorCode, Message, Prompter, message};

pub struct PackRequest {
    pub session: Option<String>,
    /// Only a dry run can do without it.
    pub output: Option<PathBuf>,
    pub encryption: Encryption,
    pub packing: PackingOptions,
    pub additions: PackAdditions,
    pub dry_run: bool,
}

pub enum Encryption {
    None,
    ToContact(String),
    Passphrase,
}

/// What goes into a bundle beside its session.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackingOptions {
    pub note: Option<String>,
    pub no_code: bool,
    /// Files that travel even if they hold a secret.
    pub include: Vec<PathBuf>,
    /// Where the code is, if not in the session's own directory.
    pub directory: Option<PathBuf>,
}

/// What the sender adds to the note and to `handoff.json`.
#[derive(Default)]
pub struct PackAdditions {
    /// A JSON file with more of the same.
    pub file: Option<PathBuf>,
    pub decisions: Vec<String>,
    pub blockers: Vec<String>,
    pub next_action: Option<String>,
}

/// A bundle that is ready in a temporary folder.
pub struct PackPlan<'a> {
    app: &'a App,
    draft: Draft,
    encryption: Encryption,
    /// `None` for a dry run.
    destination: Option<Destination>,
    hint: Option<Message>,
}

struct Destination {
    path: PathBuf,
    identity: Identity,
    recipient_keys: Vec<Contact>,
    passphrase: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct PackReport {
    /// The bundle's id.
    pub id: String,
    /// The file that was written. It is null for a dry run.
    pub path: Option<String>,
    /// The size of that file.
    pub bytes: Option<u64>,
    pub dry_run: bool,
    pub encrypted: bool,
    /// The number of distinct secrets that were removed.
    pub redactions: usize,
    pub session: Session,
    pub manifest: Manifest,
    pub warnings: Vec<Message>,
    #[serde(skip)]
    pub hint: Option<Message>,
}

impl App {
    /// `new_passphrase` is called only if a file is to be encrypted with one.
    pub fn plan_pack(
        &self,
        request: PackRequest,
        prompter: &dyn Prompter,
        new_passphrase: impl FnOnce() -> Result<String, AppError>,
    ) -> Result<PackPlan<'_>, AppError> {
        let (env, settings) = (&self.env, &self.settings);
        let path = self.pack_destination(&request)?;
        let PackRequest { session, output, encryption, packing, additions, .. } = request;
        session.iter().try_for_each(|reference| self.refuse_repacking(reference))?;
        let source = self.resolve(session.as_deref())?;
        let recipient_keys = match &encryption {
            Encryption::ToContact(name) => Contacts::load(env)?.recipient(name)?,
            Encryption::None | Encryption::Passphrase => Vec::new(),
        };
        let additions = additions.load(self)?;
        let needs_passphrase = path.is_some() && matches!(encryption, Encryption::Passphrase);
        let passphrase = needs_passphrase.then(new_passphrase).transpose()?;
        let identity = match path {
            Some(_) => Some(Identity::load_or_create(env, settings)?),
            None => Identity::existing(env, settings)?,
        };
        let file_name =
            output.as_deref().and_then(Path::file_name).unwrap_or("FILE".as_ref()).to_string_lossy();
        let draft = |include| {
            let options = PackOptions {
                sender: identity.as_ref().map(Identity::card),
                recipient: recipient_keys.first(),
                note: packing.note.clone(),
                additions: additions.clone(),
                with_code: !packing.no_code,
                include,
                directory: packing.directory.clone(),
                file_name: &file_name,
            };
            Ok(Draft::new(env, &source, options)?)
        };
        let (mut draft, hint) =
            self.pack_including(&packing.include, path.is_some(), prompter, draft, |draft| {
                draft.manifest.code.as_ref()
            })?;
        draft.manifest.recipient = Recipient::of(&recipient_keys);
        let destination = path.zip(identity).map(|(path, identity)| Destination {
            path,
            identity,
            recipient_keys,
            passphrase,
        });
        Ok(PackPlan { app: self, draft, encryption, destination, hint })
    }

    /// Writes the file, unless the plan is a dry run's.
    pub fn run_pack(&self, plan: &PackPlan<'_>, prompter: &dyn Prompter) -> Result<PackReport, AppError> {
        let Some(Destination { path, identity, recipient_keys, passphrase }) = &plan.destination else {
            return Ok(plan.report());
        };
        let is_for_contact = matches!(plan.encryption, Encryption::ToContact(_));
        let cards: Vec<_> = recipient_keys.iter().map(|contact| &contact.card).collect();
        let lock =
            passphrase.as_deref().map(Lock::Passphrase).or(is_for_contact.then_some(Lock::Cards(&cards)));
        let bytes =
            plan.draft.write(&self.env, identity, lock, path, &mut |request| prompter.passphrase(request))?;
        if is_for_contact {
            EncryptedCopy::remember(&self.env, &plan.draft, path)?;
        }
        let is_among_the_code = plan.draft.manifest.code.is_some() && self.is_in_repository(path);
        Ok(PackReport {
            path: Some(path.to_string_lossy().into_owned()),
            bytes: Some(bytes),
            hint: is_among_the_code.then(|| message!("hint-inside-repository")),
            ..plan.report()
        })
    }

    /// `None` for a dry run.
    fn pack_destination(&self, request: &PackRequest) -> Result<Option<PathBuf>, AppError> {
        if request.output.as_deref() == Some(Path::new("-")) {
            return Err(AppError::usage(message!("pack-needs-a-file")).hint(message!("hint-other-name")));
        }
        let Some(output) = request.output.as_ref().filter(|_| !request.dry_run) else { return Ok(None) };
        self.refuse_inside_agent("pack")?;
        let path = self.env.resolve(output);
        Draft::check_destination(&path)?;
        Ok(Some(path))
    }

    fn refuse_repacking(&self, reference: &str) -> Result<(), AppError> {
        if reference.starts_with(ReceivedItems::PREFIX) {
            return Err(baton_inbox::Error::Forwarding.into());
        }
        self.bundle_path(reference).map_or(Ok(()), |path| {
            let error = AppError::usage(message!("bundle-already", path = path.display()));
            Err(error.hint(message!("hint-bundle-already")))
        })
    }

    fn is_in_repository(&self, path: &Path) -> bool {
        let real = path.real_path().ok().zip(self.env.project_root().real_path().ok());
        real.is_some_and(|(path, root)| path.starts_with(&root) && root.join(".git").exists())
    }
}

impl PackAdditions {
    fn load(&self, app: &App) -> Result<Additions, AppError> {
        let from_file =
            self.file.as_ref().map(|path| Additions::from_file(&app.env.resolve(path))).transpose();
        let mut additions =
            from_file.map_err(|error| AppError::of(ErrorCode::Failed, &error))?.unwrap_or_default();
        self.decisions.iter().for_each(|text| additions.add_decision(text));
        self.blockers.iter().for_each(|text| additions.add_blocker(text));
        self.next_action.iter().for_each(|text| additions.set_next_action(text));
        Ok(additions)
    }
}

impl PackPlan<'_> {
    pub fn preview(&self) -> Preview {
        let Draft { manifest, session, note, .. } = &self.draft;
        let readers = match (&manifest.recipient, &self.encryption) {
            (Some(recipient), _) => {
                message!("for-one", name = recipient.name, fingerprint = recipient.fingerprint)
            }
            (None, Encryption::Passphrase) => message!("for-passphrase"),
            (None, _) => message!("for-anyone"),
        };
        let mut fields = preview::bundle_fields(self.app.language(), manifest, session, note.as_deref());
        fields.push(PreviewField::new(message!("field-for"), readers));
        let warnings = preview::draft_warnings(&self.draft);
        Preview { title: preview::title(session), fields, warnings, hint: self.hint.clone() }
    }

    /// The exact content.
    pub fn contents(&self) -> Result<Vec<ContentFile>, AppError> {
        preview::content_files(self.app, &self.draft)
    }

    fn report(&self) -> PackReport {
        let Draft { manifest, session, .. } = &self.draft;
        PackReport {
            id: manifest.id.clone(),
            path: None,
            bytes: None,
            dry_run: self.destination.is_none(),
            encrypted: !matches!(self.encryption, Encryption::None),
            redactions: manifest.contents.redactions,
            session: session.clone(),
            manifest: manifest.clone(),
            warnings: preview::draft_warnings(&self.draft),
            hint: None,
        }
    }
}
