//! Looks for secrets in a file that is about to leave the machine.

use std::io::{self, Read};

use crate::Redactor;
use crate::text::hash;

const WINDOW: usize = 1 << 20;
const OVERLAP: usize = 64 << 10;
/// No secret is shorter, so binary data is searched only where it has this much text in a row.
const SHORTEST_TEXT: usize = 8;

const KEY_ENDINGS: &str = ".p12 .pfx .p8 .pk8 .jks .keystore .bks .kdbx .ppk .keytab .pgpass .netrc _netrc .git-credentials \
    secring.gpg";
/// Those of Java's two key stores, and of KeePass.
const KEY_STORE_STARTS: [&[u8]; 3] = [b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce", b"\x03\xd9\xa2\x9a"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FoundSecret {
    /// From 1. `None` in binary data.
    pub line: Option<usize>,
    /// The same for the same secret.
    pub hash: u64,
}

/// Gives each secret to `go_on`, until that says false. The redactor learns them.
pub fn secrets(
    redactor: &mut Redactor,
    mut input: impl Read,
    go_on: &mut dyn FnMut(FoundSecret) -> bool,
) -> io::Result<()> {
    let (mut window, mut first_line) = (Vec::new(), 1);
    loop {
        let wanted = WINDOW + OVERLAP - window.len();
        let is_last = input.by_ref().take(wanted as u64).read_to_end(&mut window)? < wanted;
        let is_text = !window.contains(&0);
        for text in
            if is_text { vec![String::from_utf8_lossy(&window).into()] } else { texts_within(&window) }
        {
            let (mut line, mut counted) = (first_line, 0);
            for (range, _) in redactor.find(&text) {
                line += text[std::mem::replace(&mut counted, range.start)..range.start].matches('\n').count();
                // One that the window cuts off is whole in the next.
                let is_cut = !is_last && range.end == text.len() && range.len() < OVERLAP;
                if !is_cut && !go_on(FoundSecret { line: is_text.then_some(line), hash: hash(&text[range]) })
                {
                    return Ok(());
                }
            }
        }
        if is_last {
            return Ok(());
        }
        first_line += window.drain(..WINDOW).filter(|byte| *byte == b'\n').count();
    }
}

/// Whether a file is a private key or a store of them, by its name or by how it starts.
pub fn is_key_file(name: &str, start: &[u8]) -> bool {
    let name = name.to_lowercase();
    // `.key` is also a presentation, which is a zip file, and a public key may have it too.
    let is_other = [&b"PK"[..], b"-----BEGIN ", b"ssh-"].iter().any(|other| start.starts_with(other));
    let is_named = KEY_ENDINGS.split_whitespace().any(|ending| name.ends_with(ending))
        || name.ends_with(".key") && !is_other && !name.contains("pub");
    !start.is_empty()
        && (is_named || is_der_key(start) || KEY_STORE_STARTS.iter().any(|it| start.starts_with(it)))
}

/// A private key in DER is a sequence that opens with its version, or with the way that it is encrypted.
/// A certificate and a public key open with another sequence.
fn is_der_key(start: &[u8]) -> bool {
    const ENCRYPTED: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05";
    fn inside(bytes: &[u8]) -> Option<&[u8]> {
        let [0x30, length, rest @ ..] = bytes else { return None };
        rest.get(usize::from(length.saturating_sub(0x80))..)
    }
    match inside(start) {
        Some([0x02, 0x01, 0x00 | 0x01 | 0x03, 0x02 | 0x04 | 0x30, ..]) => true,
        other => other.and_then(inside).is_some_and(|algorithm| algorithm.starts_with(ENCRYPTED)),
    }
}

/// The runs of text in binary data: as it is, and as UTF-16 at both alignments. Padded with zeros, that
/// covers both byte orders.
fn texts_within(bytes: &[u8]) -> Vec<String> {
    let runs = |bytes: &[u8]| {
        let is_noise =
            |byte: &u8| !byte.is_ascii() || byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte);
        let runs: Vec<&[u8]> = bytes.split(is_noise).filter(|run| run.len() >= SHORTEST_TEXT).collect();
        String::from_utf8_lossy(&runs.join(&b'\n')).into_owned()
    };
    let wide = |skip: usize| {
        let narrow = |unit: &[u8]| if let [byte] | [byte, 0] = unit { *byte } else { 0 };
        runs(&bytes[skip..].chunks(2).map(narrow).collect::<Vec<u8>>())
    };
    vec![runs(bytes), wide(0), wide(1)]
}
