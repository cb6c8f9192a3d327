use std::fs;

use baton_identity::{Error, Identity, OwnKeys, verify};

use crate::{Home, never_asked};

#[test]
fn keys_are_made_once_and_for_their_owner_alone() {
    let home = Home::new();
    assert!(Identity::existing(&home.env, &home.settings()).unwrap().is_none());
    assert!(home.is_empty());

    let racers = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| home.identity())).map(|racer| racer.join().unwrap())
    });
    let kept = Identity::existing(&home.env, &home.settings()).unwrap().unwrap();
    assert!(racers.iter().all(|racer| racer.card() == kept.card()));
    let file = kept.signing_key_file();
    assert_eq!(
        [file, &kept.encryption_key_file(), file.parent().unwrap()]
            .map(|path| baton_os::fs::is_private(path).unwrap()),
        [true; 3]
    );
}

#[test]
fn a_damaged_key_is_reported_and_not_replaced() {
    let home = Home::new();
    let identity = home.identity();
    for file in [identity.encryption_key_file(), identity.signing_key_file().to_owned()] {
        fs::write(&file, "oops").unwrap();
        let loaded = Identity::load_or_create(&home.env, &home.settings());
        assert!(matches!(loaded, Err(Error::BadKey { path, .. }) if path == file));
        assert_eq!(fs::read_to_string(file).unwrap(), "oops");
    }
}

#[test]
#[cfg(unix)]
fn an_endless_key_file_is_refused() {
    let mut home = Home::new();
    let card = home.name_new_key("key", None);
    fs::remove_file(home.path("key")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", home.path("key")).unwrap();
    let error = Identity::load_or_create(&home.env, &home.settings()).unwrap_err();
    assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "it is over 64 KiB");

    home.name_key("~/key.pub");
    assert_eq!(home.identity().card().fingerprint(), card.fingerprint());
}

#[test]
fn a_signature_holds_for_one_message_and_namespace() {
    let identity = Home::new().identity();
    let signature = identity.sign("baton", b"text", &mut never_asked).unwrap();
    let signer = verify(&signature, "baton", b"text").unwrap();
    assert_eq!(
        [&signer.fingerprint, &signer.public_key],
        [&identity.card().fingerprint(), &identity.card().signing_key()]
    );
    for (signature, namespace, message) in
        [(&*signature, "git", "text"), (&signature, "baton", "text "), (&signature[..99], "baton", "text")]
    {
        assert!(matches!(verify(signature, namespace, message.as_bytes()), Err(Error::BadSignature)));
    }
}

#[test]
fn earlier_keys_stay_ones_own_if_they_signed() {
    let mut home = Home::new();
    let made = home.identity().card().clone();
    let signed = home.name_new_key("signed", None);
    home.identity().sign("baton", b"", &mut never_asked).unwrap();
    let only_named = home.name_new_key("only-named", None);
    assert_eq!(home.identity().card().fingerprint(), only_named.fingerprint());
    let last = home.name_new_key("last", None);

    let (now, own) = (home.identity(), OwnKeys::load(&home.env, &home.settings()).unwrap());
    assert_eq!(
        [&made, &signed, &only_named, &last].map(|card| own.contains(&card.fingerprint())),
        [true, true, false, true]
    );
    assert_eq!(now.card().encryption_key(), made.encryption_key());
}

#[test]
fn a_named_key_is_ones_own_before_there_is_an_identity() {
    let mut home = Home::new();
    let card = home.name_new_key("key", None);
    assert!(OwnKeys::load(&home.env, &home.settings()).unwrap().contains(&card.fingerprint()));
    assert!(!home.env.data_dir().exists());
}

#[test]
fn a_protected_key_needs_its_passphrase_and_a_public_one_an_agent() {
    let mut home = Home::new();
    let card = home.name_new_key("key", Some("sesame"));
    home.name_key("~/key.pub");
    let sign = |answer: Option<&str>| home.identity().sign("baton", b"", &mut |_| answer.map(str::to_owned));
    assert!(matches!(sign(None), Err(Error::KeyLocked { .. })));
    assert!(matches!(sign(Some("barley")), Err(Error::WrongKeyPassphrase { .. })));
    assert_eq!(verify(&sign(Some("sesame")).unwrap(), "baton", b"").unwrap().fingerprint, card.fingerprint());
    fs::remove_file(home.path("key")).unwrap();
    assert!(matches!(sign(None), Err(Error::SshAgent { .. })));
}
