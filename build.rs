//! Macros embed these folders, and cargo would not otherwise notice a change in them.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=src/text/locales");
}
