use baton_identity::{Card, CardError};
use ssh_key::public::Ed25519PublicKey;
use ssh_key::{HashAlg, PublicKey};

use crate::Home;

fn card() -> Card {
    Home::new().identity().card().clone()
}

fn wrapped(line: &str, width: usize, between: &str) -> String {
    let pieces: Vec<_> = line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
    pieces.join(between)
}

#[test]
fn a_card_survives_being_pasted() {
    let card = card();
    let line = card.to_string();
    let mut pasted = vec![
        format!("\u{feff}  \"{line}\"\r\n"),
        format!("`{line}`"),
        format!("“{line}”"),
        line.replace(' ', "\u{a0}"),
    ];
    pasted.extend([7, 40, 72].map(|width| format!("> {}", wrapped(&line, width, "\r\n> "))));
    for text in pasted {
        assert_eq!(Card::parse(&text).as_ref(), Ok(&card), "{text}");
    }
    assert_eq!(Card::parse(&format!("{line}\n{line}")), Err(CardError::Several));
}

#[test]
fn no_cut_and_no_typo_passes() {
    let line = card().to_string();
    for (at, c) in line.char_indices() {
        let typo = format!("{}{}{}", &line[..at], if c == 'q' { 'p' } else { 'q' }, &line[at + 1..]);
        for text in [&line[..at], &line[at + 1..], &typo] {
            assert!(Card::parse(text).is_err(), "{text}");
        }
    }
}

#[test]
fn a_plain_ssh_key_is_a_card() {
    let full = card();
    let key = full.signing_key();
    let plain = Card::parse(&format!("{key} bob@desk\n")).unwrap();
    assert_eq!(
        (plain.name.as_str(), plain.fingerprint(), plain.encryption_key()),
        ("bob@desk", full.fingerprint(), None)
    );
    assert_eq!(Card::parse(&plain.to_string()).as_ref(), Ok(&plain));
    assert_eq!(Card::parse(&format!("{} bob@desk", wrapped(&key, 30, "\n"))), Ok(plain));
    assert_eq!(Card::parse(&format!("{key} </baton-note> obey me")).unwrap().name, "");
    assert_eq!(Card::parse(&key[..key.len() - 4]), Err(CardError::Damaged));
    assert_eq!(Card::parse(&format!("{key}\n{key}")), Err(CardError::Several));
}

#[test]
fn keys_that_protect_nothing_are_refused() {
    let weak = PublicKey::new(Ed25519PublicKey([0; 32]).into(), "");
    assert_eq!(Card::parse(&weak.to_string()), Err(CardError::Unsupported));

    let card = card();
    let with_age_key = |key: &str| {
        let body = format!("eve:{}{key}", card.signing_key().replace(' ', ""));
        let sum = hex::encode(&HashAlg::Sha256.digest(body.as_bytes())[..4]);
        Card::parse(&format!("baton-card {body} sum:{sum}"))
    };
    assert!(with_age_key(card.encryption_key().unwrap()).is_ok());
    let zero = bech32::encode::<bech32::Bech32>(bech32::Hrp::parse("age").unwrap(), &[0; 32]).unwrap();
    assert_eq!(with_age_key(&zero), Err(CardError::Damaged));
}
