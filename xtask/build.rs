//! Passes the target triple on, since the `cc` crate needs it to find a C compiler.

fn main() {
    let target = std::env::var("TARGET").expect("Cargo sets TARGET for build scripts");
    println!("cargo::rustc-env=HOST_TARGET={target}");
    println!("cargo::rerun-if-changed=build.rs");
}
