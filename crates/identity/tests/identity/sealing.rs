use std::io::{Read, Write};

use baton_identity::{Ask, Error, Lock, PassphraseRequest, decrypt, encrypt, is_encrypted};

use crate::{Home, never_asked};

/// More than one of age's chunks.
const TEXT: &[u8] = &[b'x'; 70_000];

fn sealed(lock: Lock<'_>) -> Vec<u8> {
    let mut writer = encrypt(lock, Vec::new()).unwrap();
    writer.write_all(TEXT).unwrap();
    writer.finish().unwrap()
}

fn open(home: &Home, file: &[u8], ask: Ask<'_>) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    decrypt(&home.env, &home.settings(), file, ask)?.read_to_end(&mut text).map_err(Error::Read)?;
    Ok(text)
}

#[test]
fn only_those_whose_cards_were_given_can_read() {
    let [mut alice, bob, carol, nobody] = [(); 4].map(|()| Home::new());
    let file = sealed(Lock::Cards(&[alice.identity().card(), bob.identity().card()]));
    assert!(is_encrypted(&file) && !is_encrypted(TEXT));
    alice.name_new_key("later", None);
    carol.identity();
    for home in [&alice, &bob] {
        assert_eq!(open(home, &file, &mut never_asked).unwrap(), TEXT);
    }
    for home in [&carol, &nobody] {
        assert!(matches!(open(home, &file, &mut never_asked), Err(Error::NotForYou)));
    }
    assert!(nobody.is_empty());
}

#[test]
fn an_ssh_key_is_unlocked_only_for_what_was_encrypted_to_it() {
    let mut home = Home::new();
    let file = sealed(Lock::Cards(&[&home.name_new_key("key", Some("sesame"))]));
    let key = home.path("key");
    assert_eq!(
        open(&home, &file, &mut |wanted| (wanted == PassphraseRequest::Key(&key)).then(|| "sesame".into()))
            .unwrap(),
        TEXT
    );
    assert!(matches!(open(&home, &file, &mut |_| None), Err(Error::KeyLocked { .. })));

    let other = sealed(Lock::Cards(&[&Home::new().name_new_key("key", None)]));
    assert!(matches!(open(&home, &other, &mut never_asked), Err(Error::NotForYou)));
}

#[test]
fn a_passphrase_opens_it_at_a_bounded_cost() {
    let home = Home::new();
    let mut file = sealed(Lock::Passphrase("sésame"));
    assert_eq!(open(&home, &file, &mut |_| Some("sésame".into())).unwrap(), TEXT);
    assert!(matches!(open(&home, &file, &mut |_| Some("barley".into())), Err(Error::WrongPassphrase)));
    assert!(matches!(open(&home, &file, &mut |_| None), Err(Error::NeedsPassphrase)));
    assert!(matches!(encrypt(Lock::Passphrase(""), Vec::new()), Err(Error::EmptyPassphrase)));

    let factor = file.windows(4).position(|bytes| bytes == b" 16\n").unwrap();
    file[factor + 1] = b'3';
    assert!(matches!(
        open(&home, &file, &mut |_| Some("sésame".into())),
        Err(Error::TooCostly { found: 36, .. })
    ));
}

#[test]
fn damage_is_noticed() {
    let home = Home::new();
    let file = sealed(Lock::Cards(&[home.identity().card()]));
    let changed =
        |at: usize| [&file[..at], if file[at] == b'A' { b"B" } else { b"A" }, &file[at + 1..]].concat();
    let mac = file.windows(5).position(|bytes| bytes == b"\n--- ").unwrap() + 5;
    let endless = [&file[..mac], &[b'A'; 100_000]].concat();
    for damaged in [&file[..30], &file[..mac + 50], &changed(mac), &endless, TEXT] {
        assert!(matches!(open(&home, damaged, &mut never_asked), Err(Error::Damaged)));
    }
    for damaged in [&file[..file.len() - 1], &changed(file.len() - 99), &[&file[..], b"x"].concat()] {
        assert!(matches!(open(&home, damaged, &mut never_asked), Err(Error::Read(_))));
    }
}
