//! Loses packets and delays each by its own amount, which also reorders them.

use fastrand::Rng;

/// In ticks, each way. The shortest is 1.
pub const LONGEST_DELAY: u32 = 4;

pub struct BadNetwork {
    loss_percent: u8,
    random: Rng,
    /// Each with the ticks that it has yet to wait.
    packets: Vec<(u32, Vec<u8>)>,
}

impl BadNetwork {
    pub fn new(loss_percent: u8, random: Rng) -> Self {
        Self { loss_percent, random, packets: Vec::new() }
    }

    pub fn push(&mut self, packet: Vec<u8>) {
        if self.random.u8(..100) >= self.loss_percent {
            self.packets.push((self.random.u32(1..=LONGEST_DELAY), packet));
        }
    }

    /// Gives the packets that are due, and lets a tick pass for the rest.
    pub fn advance(&mut self) -> Vec<Vec<u8>> {
        let due = self.packets.extract_if(.., |(wait, _)| *wait == 0);
        let due = due.map(|(_, packet)| packet).collect();
        self.packets.iter_mut().for_each(|(wait, _)| *wait -= 1);
        due
    }
}
