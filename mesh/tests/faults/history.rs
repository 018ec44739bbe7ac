//! Checks the whole run, from what the workers reported as it went.

use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct History {
    /// For each worker and entity that it owns, since when.
    open: BTreeMap<(u32, u64), u64>,
    /// When each worker's last tick began.
    ticked_at: BTreeMap<u32, u64>,
    /// For each entity: from when to when a worker's ticks said that it owned it.
    spans: BTreeMap<u64, Vec<(u64, u64)>>,
    /// For each entity: a time, and its age then.
    stored: BTreeMap<u64, Vec<(u64, u64)>>,
    gained: Vec<(u64, u64, u64)>,
}

impl History {
    pub(crate) fn note(&mut self, worker: u32, word: &str, time: u64, numbers: &[u64]) {
        match word {
            "worker" => _ = self.ticked_at.insert(worker, time),
            "lost" => numbers.iter().for_each(|&id| self.close(worker, id)),
            "gained" => {
                for &[id, age] in numbers.as_chunks().0 {
                    assert!(
                        self.open.insert((worker, id), time).is_none(),
                        "{id} was gained twice"
                    );
                    self.gained.push((id, time, age));
                }
            }
            "stored" => {
                for &[id, age] in numbers[1..].as_chunks().0 {
                    self.stored.entry(id).or_default().push((time, age));
                }
            }
            _ => {}
        }
    }

    fn close(&mut self, worker: u32, id: u64) {
        let since = self.open.remove(&(worker, id)).expect("only what is owned is lost");
        let until = self.ticked_at.get(&worker).copied().unwrap_or(0);
        self.spans.entry(id).or_default().push((since, until.max(since)));
    }

    pub(crate) fn check(mut self) {
        for (worker, id) in self.open.clone().into_keys() {
            self.close(worker, id);
        }
        for (id, spans) in &mut self.spans {
            // A worker that was paused in the tick of a gain reports it late, and never acts on it.
            spans.retain(|(since, until)| since < until);
            spans.sort_unstable();
            for pair in spans.windows(2) {
                assert!(pair[0].1 < pair[1].0, "{id} had two owners at once: {pair:?}");
            }
        }
        let mut compared = 0;
        for &(id, gained_at, age) in &self.gained {
            let was_used = self.spans[&id].iter().any(|&(since, _)| since == gained_at);
            let earlier =
                self.stored.get(&id).into_iter().flatten().filter(|(time, _)| *time < gained_at);
            if let Some(stored) = earlier.map(|&(_, age)| age).max().filter(|_| was_used) {
                assert!(age >= stored, "{id} came back aged {age}, after {stored} was stored");
                compared += 1;
            }
        }
        assert!(compared > 100, "only {compared} changes of owner were checked");
        println!(
            "{compared} changes of owner: none overlapped, and none went back past a checkpoint"
        );
    }
}
