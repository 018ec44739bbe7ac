//! Ordinary situations that could cost a world far more than their neighbours, each timed beside
//! the neighbour. `cargo xtask bench cliffs` runs it, and has the targets.
//!
//! An argument is a case's whole name, which chooses it alone, or else a part of names. Each case
//! prints `case,nearcast,1,ns,NOTE`. The note has each figure as `name=`, what it is compared with
//! as `name-base=`, and their quotient as `name-ratio=`. Times are in nanoseconds.

#[path = "../../tests/support/allocations.rs"]
mod allocations;
mod carriers;
mod figure;
mod game;
mod rules;
mod space;

use std::env;
use std::process::ExitCode;

use nearcast::Result;

use figure::Figure;

/// A case that needs more gets an error, and does not bring the machine down.
const MOST_BYTES: u64 = 20_000_000_000;

/// Takes a scale, where 1 is the case's own size. Its first figure is a time.
type Case = fn(f64) -> Result<Vec<Figure>>;

const CASES: [(&str, Case); 11] = [
    ("attachments", carriers::attachments),
    ("boarding", carriers::boarding),
    ("sparse", space::sparse),
    ("wide-foci", space::wide_foci),
    ("small-foci", space::small_foci),
    ("empty-scope", space::empty_scope),
    ("shrinking-foci", space::shrinking_foci),
    ("unused-layer", rules::unused_layer),
    ("overrides", rules::overrides),
    ("owner-only", rules::owner_only),
    ("backlog", rules::backlog),
];

/// Only checks that a case runs, so it is left out unless an argument asks for it.
const TINY: &str = "-tiny";
const SIZES: [(&str, f64); 3] = [(TINY, 0.01), ("", 1.0), ("-x10", 10.0)];

fn main() -> ExitCode {
    // Cargo passes `--bench`.
    let arguments: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let sized =
        |(suffix, scale)| CASES.map(|(name, case)| (format!("{name}{suffix}"), case, scale));
    let cases: Vec<_> = SIZES.into_iter().flat_map(sized).collect();
    let chooses = |argument: &String, name: &str| {
        let is_whole_name = cases.iter().any(|(other, ..)| other == argument);
        let is_part = name.contains(argument) && name.ends_with(TINY) == argument.contains("tiny");
        if is_whole_name { name == argument } else { is_part }
    };

    let mut outcome = ExitCode::SUCCESS;
    for (name, case, scale) in &cases {
        let is_usual = arguments.is_empty() && !name.ends_with(TINY);
        if !is_usual && !arguments.iter().any(|argument| chooses(argument, name)) {
            continue;
        }
        let most_bytes = MOST_BYTES.min(isize::MAX as u64 / 2) as usize;
        match allocations::with_spare_memory(most_bytes, || case(*scale)) {
            Ok(figures) => {
                let note: Vec<String> = figures.iter().map(Figure::to_string).collect();
                println!("{name},nearcast,1,{:.0},{}", figures[0].value, note.join(" "));
            }
            Err(error) => {
                eprintln!("{name}: {error}");
                outcome = ExitCode::FAILURE;
            }
        }
    }
    outcome
}
