//! Asks the linker for what each system needs.

use std::env::var;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

const START_FUNCTIONS: &str = "packaging/start-functions.txt";

fn main() -> Result<(), Box<dyn Error>> {
    let target = var("TARGET")?;
    // The main thread gets the 8 MiB of stack on Windows that it has elsewhere, in place of 1 MiB.
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg=/STACK:8388608");
    } else if target.contains("windows") {
        println!("cargo::rustc-link-arg=-Wl,--stack,8388608");
    } else if target.contains("linux") && var("HOST")? == target && var("RUSTC_LINKER").is_err() {
        shorten_start(Path::new(&var("OUT_DIR")?))?;
    }
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={START_FUNCTIONS}");
    Ok(())
}

/// A short command spends much of its time on loading pages of the binary.
fn shorten_start(out: &Path) -> Result<(), Box<dyn Error>> {
    // Every start reads the relocations, which take 1.5 MB unpacked. It takes glibc 2.36 to read them packed.
    let mut arguments = vec!["-Wl,-z,pack-relative-relocs".to_owned()];
    if var("PROFILE")? == "release" {
        let (script, names) = (out.join("start.ld"), fs::read_to_string(START_FUNCTIONS)?);
        let names = names.lines().filter(|line| !line.starts_with('#'));
        let sections: String = names.map(|name| format!("*(.text.{name} .text.unlikely.{name})\n")).collect();
        fs::write(&script, format!("SECTIONS {{ .text.start : {{\n{sections}}} }} INSERT BEFORE .text;\n"))?;
        arguments.push(format!("-T{}", script.display()));
    }
    for argument in arguments {
        if works_here(&argument, out)? {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
    Ok(())
}

/// Whether an empty program that is linked with `argument` runs. That depends on the linker and the C library.
fn works_here(argument: &str, out: &Path) -> Result<bool, Box<dyn Error>> {
    let (source, program) = (out.join("empty.rs"), out.join("empty"));
    fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(var("RUSTC")?);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    rustc.arg(source).arg("-o").arg(&program).arg(format!("-Clink-arg={argument}"));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}
