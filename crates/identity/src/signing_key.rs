//! An SSH key of the user's, whose private half is in a file or with `ssh-agent`.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use age::secrecy::ExposeSecret;
use baton_session::text::one_line;
use baton_state::Env;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey};

use crate::signature::{fingerprint, is_supported, key_line};
use crate::{Ask, CardError, Error, PassphraseRequest, keys, verify};

#[derive(Debug)]
pub(crate) struct SigningKey {
    pub(crate) path: PathBuf,
    pub(crate) public: PublicKey,
    /// Possibly under a passphrase. Without it, only an agent can sign.
    private: Option<PrivateKey>,
}

impl SigningKey {
    /// Reads a private key or a public one, if the file exists. It asks for no passphrase.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let Some(text) = keys::read(path)? else { return Ok(None) };
        let text = text.expose_secret().trim();
        let (public, private) = if let Ok(private) = PrivateKey::from_openssh(text) {
            (private.public_key().clone(), Some(private))
        } else if let Ok(public) = PublicKey::from_openssh(text) {
            // As ssh-keygen does, look for the private half beside the public one.
            let beside = keys::read(&path.with_extension("")).ok().flatten();
            let beside = beside.and_then(|text| PrivateKey::from_openssh(text.expose_secret().trim()).ok());
            let private = beside.filter(|private| private.public_key().key_data() == public.key_data());
            (public, private)
        } else if text.contains("PRIVATE KEY") && !text.contains("OPENSSH") {
            return Err(bad(path, "it is in an older format, which `ssh-keygen -p -f FILE` converts"));
        } else {
            return Err(bad(path, "it holds no OpenSSH key"));
        };
        if !is_supported(&public) {
            return Err(bad(path, CardError::Unsupported));
        }
        // The file of a hardware key holds only a handle.
        let is_hardware = public.key_data().is_sk_ed25519() || public.key_data().is_sk_ecdsa_p256();
        Ok(Some(Self { path: path.to_owned(), public, private: private.filter(|_| !is_hardware) }))
    }

    pub(crate) fn require(path: &Path) -> Result<Self, Error> {
        Self::read(path)?.ok_or_else(|| bad(path, "there is no such file"))
    }

    pub(crate) fn sign(
        &self,
        env: &Env,
        namespace: &str,
        message: &[u8],
        ask: Ask<'_>,
    ) -> Result<String, Error> {
        // An agent that holds the key spares the user its passphrase.
        if self.private.as_ref().is_none_or(PrivateKey::is_encrypted) {
            let signed = self.sign_by_agent(env, namespace, message);
            tracing::debug!(key = %self.path.display(), signed = signed.is_ok(), "asked ssh-agent to sign");
            if signed.is_ok() || self.private.is_none() {
                return signed
                    .map_err(|error| Error::SshAgent { path: self.path.clone(), reason: error.to_string() });
            }
        }
        let signature = self.unlock(ask)?.sign(namespace, HashAlg::Sha512, message);
        signature
            .and_then(|signature| signature.to_pem(LineEnding::LF))
            .map_err(|error| bad(&self.path, error))
    }

    /// The same key as age takes it, for what was encrypted to the plain SSH key.
    pub(crate) fn to_age(&self, ask: Ask<'_>) -> Result<age::ssh::Identity, Error> {
        let text = self.unlock(ask)?.to_openssh(LineEnding::LF).map_err(|error| bad(&self.path, error))?;
        age::ssh::Identity::from_buffer(text.as_bytes(), None).map_err(|error| bad(&self.path, error))
    }

    fn unlock(&self, ask: Ask<'_>) -> Result<PrivateKey, Error> {
        let path = self.path.clone();
        match &self.private {
            None => Err(bad(
                &path,
                "decrypting needs its private half in a file, which an agent cannot stand in for",
            )),
            Some(private) if private.is_encrypted() => match ask(PassphraseRequest::Key(&path)) {
                Some(passphrase) => {
                    private.decrypt(passphrase).map_err(|_| Error::WrongKeyPassphrase { path })
                }
                None => Err(Error::KeyLocked { path }),
            },
            Some(private) => Ok(private.clone()),
        }
    }

    fn sign_by_agent(&self, env: &Env, namespace: &str, message: &[u8]) -> io::Result<String> {
        if env.var("SSH_AUTH_SOCK").is_none() {
            return Err(io::Error::other("SSH_AUTH_SOCK is not set"));
        }
        // Given the public half alone, ssh-keygen has no passphrase to ask for.
        let mut public = tempfile::NamedTempFile::new()?;
        writeln!(public, "{}", key_line(&self.public))?;
        let mut input = tempfile::tempfile()?;
        input.write_all(message)?;
        input.rewind()?;
        let mut command = env.command("ssh-keygen");
        command.args(["-q", "-Y", "sign", "-n", namespace, "-f"]).arg(public.path()).stdin(input);
        let output =
            command.output().map_err(|error| io::Error::other(format!("cannot run ssh-keygen: {error}")))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr)
                .replace(&*public.path().to_string_lossy(), &self.path.to_string_lossy());
            return Err(io::Error::other(format!("ssh-keygen said: {}", one_line(&said, 300))));
        }
        let signature = String::from_utf8_lossy(&output.stdout).into_owned();
        match verify(&signature, namespace, message) {
            Ok(signer) if signer.fingerprint == fingerprint(&self.public) => Ok(signature),
            _ => Err(io::Error::other("the signature that came back does not match")),
        }
    }
}

fn bad(path: &Path, reason: impl ToString) -> Error {
    Error::BadKey { path: path.to_owned(), reason: reason.to_string() }
}
