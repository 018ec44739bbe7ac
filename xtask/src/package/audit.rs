//! Checks that a shared library asks no more of a system than we promise, and offers the whole ABI.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::cross::{OLDEST_GLIBC, OLDEST_MACOS, Toolchain};
use super::exported_functions;
use super::platform::{Libraries, System};
use crate::shell;

pub fn check(toolchain: &Toolchain, libraries: &Libraries) -> Result<()> {
    let ask = |tool: &str, options: &[&str]| {
        shell::read(toolchain.llvm(tool)?.args(options).arg(libraries.shared()))
    };
    let system = libraries.platform.system;
    check_needs(&ask("llvm-readobj", &["--needed-libs"])?, system)?;
    match system {
        System::Linux | System::Musl => {
            if system == System::Linux {
                let versions = ask("llvm-readobj", &["--version-info"])?;
                check_age("glibc", values(&versions, "Name: GLIBC_"), OLDEST_GLIBC)?;
            }
            let flags = ask("llvm-readobj", &["--dynamic-table"])?;
            ensure!(flags.contains("NODELETE"), "it would not stay loaded after dlclose");
            ensure!(!flags.contains("STATIC_TLS"), "dlopen could refuse its thread-local storage");
            check_exports(ask("llvm-nm", &["-j", "--defined-only", "--dynamic"])?.lines())
        }
        System::MacOs => {
            let versions = ask("llvm-readobj", &["--macho-version-min"])?;
            check_age("macOS", values(&versions, "Version: "), OLDEST_MACOS)?;
            let symbols = ask("llvm-nm", &["-j", "--defined-only", "--extern-only"])?;
            check_exports(values(&symbols, "_"))
        }
        System::Windows => {
            check_exports(values(&ask("llvm-readobj", &["--coff-exports"])?, "Name: "))
        }
    }
}

/// What every installation of the system has.
fn own_libraries(system: System) -> &'static [&'static str] {
    match system {
        System::Linux => &[
            "libc.so.6",
            "libdl.so.2",
            "libm.so.6",
            "libpthread.so.0",
            "ld-linux-x86-64.so.2",
            "ld-linux-aarch64.so.1",
        ],
        System::Musl => &["libc.so"],
        System::Windows => &[
            "api-ms-win-core-synch-l1-2-0.dll",
            "bcryptprimitives.dll",
            "kernel32.dll",
            "msvcrt.dll",
            "ntdll.dll",
            "userenv.dll",
            "ws2_32.dll",
        ],
        // The report lists the library's own name too.
        System::MacOs => &["/usr/lib/libSystem.B.dylib", "@rpath/libnearcast.dylib"],
    }
}

fn check_needs(report: &str, system: System) -> Result<()> {
    let list = report.split_once("NeededLibraries [").and_then(|(_, rest)| rest.split_once(']'));
    let needs: Vec<_> = list.unwrap_or_default().0.split_whitespace().collect();
    ensure!(!needs.is_empty(), "it names no system library at all");
    for need in needs {
        let is_own = own_libraries(system).iter().any(|own| own.eq_ignore_ascii_case(need));
        // Windows 10 has the Universal C Runtime, which newer MinGWs link in place of msvcrt.dll.
        let is_own = is_own || system == System::Windows && need.starts_with("api-ms-win-crt-");
        ensure!(is_own, "it needs {need}, which is not one of the system's own libraries");
    }
    Ok(())
}

fn check_age<'a>(what: &str, versions: impl Iterator<Item = &'a str>, oldest: &str) -> Result<()> {
    // A version that is no number, such as glibc's PRIVATE, counts as newer than any.
    let numbers = |version: &str| -> Vec<u32> {
        version.split('.').map(|part| part.parse().unwrap_or(u32::MAX)).collect()
    };
    let newest = versions.max_by_key(|version| numbers(version));
    let newest = newest.with_context(|| format!("it names no version of {what}"))?;
    ensure!(numbers(newest) <= numbers(oldest), "it needs {what} {newest}, not {oldest}");
    Ok(())
}

fn check_exports<'a>(symbols: impl Iterator<Item = &'a str>) -> Result<()> {
    let declared = exported_functions()?;
    let declared: BTreeSet<&str> = declared.iter().map(String::as_str).collect();
    let exported: BTreeSet<&str> = symbols.collect();
    let odd: Vec<_> = exported.symmetric_difference(&declared).collect();
    ensure!(odd.is_empty(), "its exports and the header disagree about {odd:?}");
    Ok(())
}

/// The rest of each line that starts with `label`.
fn values<'a>(report: &'a str, label: &'a str) -> impl Iterator<Item = &'a str> {
    report.lines().filter_map(move |line| line.trim().strip_prefix(label))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dll_may_need_either_c_runtime_but_nothing_of_mingw() {
        let check = |need| check_needs(&format!("NeededLibraries [\n  {need}\n]"), System::Windows);
        assert!(check("msvcrt.dll").is_ok());
        assert!(check("api-ms-win-crt-heap-l1-1-0.dll").is_ok());
        assert!(check("libwinpthread-1.dll").is_err());
    }
}
