//! The recipe in `docs/reference/bundles.md`.

use super::{output, tool};
use crate::bundles::Pair;

#[test]
#[ignore = "needs age, tar, zstd and ssh-keygen"]
fn standard_tools_open_and_verify_a_bundle() {
    let pair @ Pair { alice, bob } = &Pair::new();
    pair.send("--for bob");
    let run = |line: &str| output(tool(bob, line).current_dir(&bob.home));
    let key = bob.home.join(".local/share/baton/identity/age.key");
    run(&format!("age --decrypt --identity {} --output plain.baton fix.baton", key.display()));
    run("mkdir parts");
    run("tar --zstd -xf plain.baton -C parts");

    bob.write("signers", format!("alice {}\n", alice.json("id")["signing_key"].as_str().unwrap()));
    let mut verify = tool(
        bob,
        "ssh-keygen -Y verify -f ../signers -I alice -n baton-bundle -s ../parts/manifest.json.sig",
    );
    verify.stdin(std::fs::File::open(bob.home.join("parts/manifest.json")).unwrap());
    assert!(output(&mut verify).starts_with("Good \"baton-bundle\" signature for alice"));

    let manifest: serde_json::Value = serde_json::from_str(&bob.read("parts/manifest.json")).unwrap();
    let line = |folder: &str, each: &serde_json::Value| {
        format!("{}  {folder}/{}\n", each["sha256"].as_str().unwrap(), each["name"].as_str().unwrap())
    };
    let parts: String =
        manifest["parts"].as_array().unwrap().iter().map(|part| line("parts", part)).collect();
    bob.write(
        "sums",
        parts + &line(alice.home.join(".claude/projects/-kiln").to_str().unwrap(), &manifest["source"][0]),
    );
    run("sha256sum --check --strict sums");

    for format in ["gnu", "pax"] {
        run(&format!("tar --zstd --format {format} -cf again.baton -C parts ."));
        assert_eq!(bob.json("verify ../again.baton")["status"], "trusted");
    }
}
