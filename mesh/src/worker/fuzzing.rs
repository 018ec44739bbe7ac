//! Feeds any bytes to the decoders, and whatever they accept to a worker and a gateway.

use std::sync::Arc;
use std::time::{Duration, Instant};

use nearcast::world::ObserverId;

use super::link::Notice;
use super::machine::Machine;
use crate::format::parts::Assembler;
use crate::format::stored::{self, Checkpoint, Lease, ZoneRecord};
use crate::format::wire::{Address, Message};
use crate::layout::Layout;
use crate::{Focus, Options, gateway};

/// Two rows of two zones.
pub(super) fn options() -> Options {
    let mut options = Options::default();
    (options.map.origin, options.map.zone_size) = ([0.0; 2], 200.0);
    (options.map.columns, options.map.rows) = (2, 2);
    options.world.margin = 0.0;
    options
}

/// The input is a list of pieces, each after a byte for its kind and two for its length. Returns how
/// many were accepted.
pub fn decode(mut input: &[u8]) -> usize {
    let (options, mut now) = (options(), Instant::now());
    let layout = options.check().unwrap();
    let mut worker =
        Machine::new(layout, Duration::from_millis(100), 1000, 1 << 20, Arc::default(), now);
    worker.notices.push_back(Notice::Gained { zone: 0, term: 1, checkpoint: None });
    let mut gateway = gateway::machine::Machine::new(1, &options, layout, Arc::default()).unwrap();
    gateway.add_player(ObserverId(1), &Default::default()).unwrap();
    gateway.set_foci(ObserverId(1), &[Focus::at([200.0; 3])]).unwrap();
    gateway.tick(now, [].into_iter()).unwrap();
    let (mut assembler, mut accepted, mut has_recovered) = (Assembler::new(4096), 0, false);

    while let Some((&[kind, low, high], rest)) = input.split_first_chunk() {
        let piece;
        (piece, input) = rest.split_at(rest.len().min(u16::from_le_bytes([low, high]).into()));
        let mut message = None;
        match kind % 4 {
            0 => message = Message::decode(piece, &layout).ok(),
            1 => {
                let whole = assembler.add(Address::Wide, piece).ok().flatten();
                message = whole.and_then(|whole| Message::decode(&whole, &layout).ok());
            }
            2 => {
                let (checkpoint, journal) =
                    piece.split_at(piece.len().saturating_sub((kind / 4).into()));
                if let Ok(checkpoint) = Checkpoint::recover(1, checkpoint, journal, &layout)
                    && !std::mem::replace(&mut has_recovered, true)
                {
                    worker.notices.push_back(Notice::Gained {
                        zone: 1,
                        term: 1,
                        checkpoint: Some(checkpoint),
                    });
                    accepted += 1;
                }
            }
            _ => {
                _ = (stored::decode::<ZoneRecord>(piece), stored::decode::<Layout>(piece));
                _ = stored::decode::<Option<Lease>>(piece);
            }
        }
        accepted += usize::from(message.is_some());
        now += Duration::from_millis(300);
        if worker.tick(now, true, message.clone().into_iter()).is_some() {
            worker.notices.push_back(Notice::Stored);
        }
        gateway.tick(now, message.into_iter()).unwrap();
        for &id in gateway.world().changes().of(ObserverId(1)).enters {
            assert!(gateway.entity(id).is_some(), "a player was given what cannot be read");
        }
        worker.outbox.messages.clear();
        gateway.outbox.messages.clear();
    }
    accepted
}
