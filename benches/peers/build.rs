//! Compiles the workloads' generator in.

fn main() {
    let folders = ["../plan", "../support", "../../include"];
    folders.iter().for_each(|folder| println!("cargo::rerun-if-changed={folder}"));
    cc::Build::new().file("../plan/plan.c").includes(folders).compile("plan");
}
