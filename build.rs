//! On Linux the binary is linked at a fixed address. Otherwise the loader patches 60,000 pointers at each
//! start, which is a third of the time that `baton tell` takes. `docs/security.md` has the price.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
