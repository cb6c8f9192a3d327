//! A bundle's archive, and the parts that a sender with a valid key could put in one.

use std::io::Read;

use baton_bundle::Bundle;
use baton_identity::Identity;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Home, Target, sessions};

const MANIFEST: &str = "manifest.json";

pub const ARCHIVE: Target = Target { name: "bundle", seeds: |_| vec![tar()], run: open };

/// The first byte chooses the part that the rest replaces.
pub const PARTS: Target = Target {
    name: "bundle-parts",
    seeds: |_| (0..).zip(parts()).map(|(number, (_, bytes))| [vec![number], bytes].concat()).collect(),
    run: |home, bytes| {
        let Some((number, bytes)) = bytes.split_first() else { return false };
        let mut parts = parts();
        let chosen = usize::from(*number) % parts.len();
        parts[chosen].1 = bytes.to_vec();
        if parts[chosen].0 != MANIFEST {
            parts[0].1 = listing(&parts).to_string().into_bytes();
        }
        let identity = Identity::load_or_create(&home.env, &home.settings).unwrap();
        let signature = identity.sign("baton-bundle", &parts[0].1, &mut |_| None).unwrap();
        parts.push((format!("{MANIFEST}.sig"), signature.into_bytes()));

        let mut archive = tar::Builder::new(Vec::new());
        for (name, bytes) in parts {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, name, &bytes[..]).unwrap();
        }
        open(home, &archive.into_inner().unwrap())
    },
};

fn open(home: &Home, tar: &[u8]) -> bool {
    let path = home.write("fuzz.baton", &zstd::encode_all(tar, 1).unwrap());
    let bundle = Bundle::open(&home.env, &home.settings, &path, &mut |_| None);
    bundle.is_ok_and(|bundle| sessions::hand_off(home, &bundle.source))
}

fn tar() -> Vec<u8> {
    zstd::decode_all(&include_bytes!("../../tests/cli/bundles/format-1.baton")[..]).unwrap()
}

/// All but the signature. The manifest is first.
pub fn parts() -> Vec<(String, Vec<u8>)> {
    let tar = tar();
    let mut archive = tar::Archive::new(&tar[..]);
    let entries = archive.entries().unwrap().map(Result::unwrap).map(|mut entry| {
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        (entry.path().unwrap().display().to_string(), bytes)
    });
    entries.filter(|(name, _)| !name.ends_with(".sig")).collect()
}

/// The manifest, with the parts' sizes and hashes as they are now.
fn listing(parts: &[(String, Vec<u8>)]) -> Value {
    let mut manifest: Value = serde_json::from_slice(&parts[0].1).unwrap();
    for (listed, (_, bytes)) in manifest["parts"].as_array_mut().unwrap().iter_mut().zip(&parts[1..]) {
        let sha256 = hex::encode(Sha256::digest(bytes));
        (listed["bytes"], listed["sha256"]) = (json!(bytes.len()), json!(sha256));
    }
    manifest
}
