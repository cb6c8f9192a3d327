//! What a name promises about its value.

use std::borrow::Cow;

use super::random::pieces;

/// From the least promise to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum SecretKind {
    /// A secret or something else, so the value has to tell.
    Perhaps,
    /// Made by a machine, so it looks random.
    Token,
    /// An abbreviation that has other meanings too, such as `pass`.
    PasswordOrOther,
    /// Chosen by a person, so it may look like any word.
    Password,
}

/// These may end a longer word, as in `PGPASSWORD`.
const PASSWORDS: [&str; 19] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "kennwort",
    "wachtwoord",
    "senha",
    "contrasena",
    "motdepasse",
    "mnemonic",
    "requirepass",
    "masterauth",
    "storepass",
    "keypass",
    "dbpass",
    "bindpw",
    "rootpw",
    "sshpass",
];
const ABBREVIATIONS: WordList = WordList::new("pass pw pwd psw pswd pword psk");
const TOKENS: WordList = WordList::new(
    "credential credentials creds auth authorization bearer jwt pat apikey accesskey \
    secretkey privatekey privkey authkey appkey",
);
const PERHAPS: WordList = WordList::new("salt pepper seed sessionid sessid appid secrets keys tokens");

/// Before `key`, these make it a secret.
const KEY_KINDS: &str = "api access secret private priv signing encryption master license licence account auth client \
    subscription service app admin preshared shared deploy unseal recovery hmac aes jwt session consumer server \
    webhook integration rapidapi";
/// Before `key`, these make it something else.
const OTHER_KEYS: &str = "public pub publishable cache sort partition foreign idempotency gpg pgp object row \
    dedup dedupe routing site host storage hash lookup index unique search query translation issue project \
    websocket socket verifying verify";
/// Before `token`, these make it something else.
const OTHER_TOKENS: &str = "page next continuation cancellation sync eos bos pad pagination cursor resume";

/// After the name of a secret, these say which one it is.
const VARIANTS: WordList = WordList::new(
    "prod production prd dev development stage staging stg test testing qa uat local live \
    sandbox ci old new current previous backup primary secondary default admin root ro rw readonly value \
    plain plaintext raw b base hex confirm confirmation v",
);
/// After the name of a secret, these make it the name of something else.
const FACTS: WordList = WordList::new(
    "file path dir url uri endpoint host name names id ids arn ref type kind length len size count \
    limit ttl timeout expiry expires at header prefix suffix pattern regex format hash digest sha \
    fingerprint thumbprint version address mint program algorithm alg chars alphabet charset field env var \
    public pub identifier oid guid uuid cert certificate checksum integrity code codes map class contract",
);

/// `list` is in lower case, with one space between its words.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let is_at = |start: usize| {
        list.get(start + word.len()).is_none_or(|next| *next == b' ')
            && (start == 0 || list[start - 1] == b' ')
            && list.get(start..start + word.len()).is_some_and(|listed| listed.eq_ignore_ascii_case(word))
    };
    word.first().is_some_and(|first| memchr::memchr_iter(first.to_ascii_lowercase(), list).any(is_at))
        && !word.contains(&b' ')
}

/// A list for [`is_in`] that every name is looked up in, so it rules most words out unread.
struct WordList {
    list: &'static str,
    /// A bit for the [`Self::shape`] of each word.
    shapes: [u32; 32],
}

impl WordList {
    const fn new(list: &'static str) -> Self {
        let (bytes, mut shapes, mut start, mut end) = (list.as_bytes(), [0; 32], 0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                let (row, bit) = Self::shape(bytes[start], bytes[end - 1], end - start);
                shapes[row] |= bit;
                start = end + 1;
            }
            end += 1;
        }
        Self { list, shapes }
    }

    const fn shape(first: u8, last: u8, len: usize) -> (usize, u32) {
        (first as usize % 32, 1 << ((last as usize + 7 * len) % 32))
    }

    fn has(&self, word: &str) -> bool {
        let ends = word.as_bytes().first().zip(word.as_bytes().last());
        let shape = ends.map(|(first, last)| Self::shape(*first, *last, word.len()));
        shape.is_some_and(|(row, bit)| self.shapes[row] & bit != 0) && is_in(self.list, word)
    }
}

/// Also for a name that goes on after the telling word, as `DB_PASSWORD_PROD` and `token2` do.
pub(super) fn holds(name: &str) -> Option<SecretKind> {
    const MAX_SUFFIX_WORDS: usize = 3;
    let words: Vec<&str> =
        pieces(name).filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).collect();
    let mut is_variant = true;
    for end in (1..=words.len()).rev().take(MAX_SUFFIX_WORDS + 1) {
        if let Some(holds) = by_last_words(&words[..end], is_variable(name)) {
            // `password.rs` is a file, and `token.offset` a field.
            let has_dot_after =
                name.rsplit_once('.').is_some_and(|(_, last)| pieces(last).count() <= words.len() - end);
            return if is_variant {
                Some(holds)
            } else {
                (holds > SecretKind::Perhaps && !has_dot_after).then_some(SecretKind::Perhaps)
            };
        }
        if FACTS.has(words[end - 1]) {
            return None;
        }
        is_variant &= VARIANTS.has(words[end - 1]);
    }
    None
}

/// `DB_PASSWORD`, as shells and dotenv files write names.
pub(super) fn is_variable(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

/// `POSTGRES_PASSWORD`, which says what it logs in to, and so is no label's name.
pub(super) fn is_login(name: &str) -> bool {
    const LOGINS: &str = "db database postgres pg pgpassword mysql mariadb mongo redis rabbitmq smtp mail imap ftp \
        admin root wifi";
    pieces(name).any(|word| is_in(LOGINS, word))
}

/// Whether any of its words speaks of secrets.
pub(super) fn mentions_secret(text: &str) -> bool {
    pieces(text).any(|word| by_last_words(&[word], false).is_some() || word.eq_ignore_ascii_case("key"))
}

/// `colorToken`, but not `accessToken`: parsers and design systems have tokens too.
pub(super) fn may_be_other_token(name: &str) -> bool {
    let has = |list: &str| pieces(name).any(|word| is_in(list, word));
    has("token") && !is_variable(name) && !has(KEY_KINDS)
}

fn by_last_words(words: &[&str], is_variable: bool) -> Option<SecretKind> {
    let (last, before) = words.split_last()?;
    let last: Cow<'_, str> = if last.contains(|c: char| c.is_ascii_uppercase()) {
        last.to_ascii_lowercase().into()
    } else {
        (*last).into()
    };
    let previous = before.last().copied().unwrap_or_default();
    if PASSWORDS.iter().any(|word| last.ends_with(word))
        || last == "phrase" && is_in("pass seed recovery", previous)
    {
        Some(SecretKind::Password)
    } else if last.ends_with("secret") {
        // Kubernetes' `existingSecret` and `imagePullSecret` give the name under which a secret is stored.
        let is_stored =
            before.iter().any(|word| is_in("existing", word)) || is_in("tls pull cert credentials", previous);
        Some(if is_stored { SecretKind::Perhaps } else { SecretKind::Password })
    } else if ABBREVIATIONS.has(&last) {
        Some(if is_login(previous) || is_in("email user", previous) || is_variable && !before.is_empty() {
            SecretKind::Password
        } else {
            SecretKind::PasswordOrOther
        })
    } else if last.ends_with("token") {
        (!is_in(OTHER_TOKENS, previous)).then_some(SecretKind::Token)
    } else if last == "key" {
        let is_other = before.iter().any(|word| is_in("public pub", word)) || is_in(OTHER_KEYS, previous);
        (!is_other).then_some(if is_in(KEY_KINDS, previous) {
            SecretKind::Token
        } else {
            SecretKind::Perhaps
        })
    } else if TOKENS.has(&last) || last.ends_with("apikey") {
        Some(SecretKind::Token)
    } else {
        PERHAPS.has(&last).then_some(SecretKind::Perhaps)
    }
}
