//! Asks the linker for what each system needs.

use std::env::var;
use std::process::Command;

fn main() {
    let target = var("TARGET").unwrap_or_default();
    // The main thread gets the 8 MiB of stack on Windows that it has elsewhere, in place of 1 MiB.
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg=/STACK:8388608");
    } else if target.contains("windows") {
        println!("cargo::rustc-link-arg=-Wl,--stack,8388608");
    } else if own_glibc(&target) >= Some((2, 36)) {
        // Every start reads the relocations, which take 1.5 MB unpacked. An older glibc cannot read them packed.
        println!("cargo::rustc-link-arg=-Wl,-z,pack-relative-relocs");
    }
    println!("cargo::rerun-if-changed=build.rs");
}

/// The version of this system's glibc, if that is the one that is linked against.
fn own_glibc(target: &str) -> Option<(u32, u32)> {
    if !target.ends_with("linux-gnu") || var("HOST").ok()? != target || var("RUSTC_LINKER").is_ok() {
        return None;
    }
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let mut numbers =
        str::from_utf8(&printed).ok()?.trim().strip_prefix("glibc ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
