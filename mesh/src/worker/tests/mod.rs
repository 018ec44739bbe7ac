//! The protocol with no broker, so that thousands of faults take a second.

mod balance;
mod rounds;
mod simulation;

use fastrand::Rng;

use super::fuzzing;
use crate::format::{append, parts};
use simulation::Simulation;

#[test]
fn nothing_is_lost_or_doubled_whoever_dies_when() {
    let seeds = std::env::var("MESH_SEEDS").map_or(8, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut simulation = Simulation::new(seed);
        (0..400).for_each(|_| simulation.step(true));
        (0..250).for_each(|_| simulation.step(false));
        simulation.check_at_rest();
    }
}

#[test]
fn damaged_bytes_never_panic() {
    let mut simulation = Simulation::new(1);
    (0..100).for_each(|_| simulation.step(true));
    let mut pieces: Vec<(u8, Vec<u8>)> = simulation.checkpoints().map(|bytes| (2, bytes)).collect();
    for (number, message) in (0..).zip(&simulation.traffic) {
        let mut whole = Vec::new();
        append(&mut whole, message);
        if number % 2 == 0 {
            pieces.push((0, whole));
        } else {
            pieces.extend(parts::split(1, number, &whole, 200).map(|part| (1, part)));
        }
    }

    let (mut dice, mut fed, mut accepted) = (Rng::with_seed(1), 0, 0);
    for _ in 0..150 {
        let mut input = Vec::new();
        let start = if dice.bool() { 0 } else { dice.usize(..pieces.len()) };
        for (kind, piece) in pieces[start..].iter().take(80) {
            let mut piece = piece.clone();
            let place = dice.usize(..piece.len());
            match dice.u32(0..12) {
                0 => piece.truncate(place),
                1 => piece.insert(place, 0xff),
                2 => piece[place] = dice.u8(..),
                3 => piece[place] ^= 1 << dice.u32(0..8),
                _ => {}
            }
            input.push(*kind);
            input.extend((piece.len() as u16).to_le_bytes());
            input.extend(piece);
            fed += 1;
        }
        accepted += fuzzing::decode(&input);
    }
    assert!((fed / 4..fed * 9 / 10).contains(&accepted), "{accepted} of {fed} were accepted");
}
