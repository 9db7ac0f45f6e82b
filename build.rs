use std::env::var;
use std::process::Command;

fn main() {
    // Macros embed these folders, and cargo would not otherwise notice a change in them.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=src/text/locales");
    println!("cargo::rerun-if-changed=src/executors/profiles");

    // It saves a megabyte of memory, which every start would also have to read.
    if var("HOST") == var("TARGET") && glibc_minor().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_minor() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().split('.').nth(1)?.parse().ok()
}
