//! Sets how the shared library links, as the core's build script does and for the same reasons.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let argument = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => "-Wl,-soname,libnearcast_mesh.so,-z,nodelete",
        Ok("macos") => "-Wl,-install_name,@rpath/libnearcast_mesh.dylib",
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg={argument}");
}
