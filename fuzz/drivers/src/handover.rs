//! A handover scope, and the index that it collects from.

use std::collections::BTreeSet;

use nearcast::ffi::handover::*;

use crate::host::*;
use crate::index;

pub(crate) struct Trial {
    pub(crate) handover: nearcast_handover,
    depth: u64,
    pub(crate) followers: BTreeSet<u64>,
    pub(crate) index: index::Trial,
}

impl Trial {
    /// The scope's handle, or the zero handle.
    pub(crate) fn or_none(&self, host: &mut Host) -> nearcast_handover {
        host.pick(&[nearcast_handover::default(), self.handover])
    }

    fn begin(&mut self, host: &mut Host) -> Step {
        let is_outermost = offer!(host, Refusal::NONE, nearcast_handover_begin(self.handover))?;
        self.depth += 1;
        agree(is_outermost, u32::from(self.depth == 1));
        Ok(())
    }

    fn end(&mut self, host: &mut Host) -> Step {
        call!(host, Refusal::NONE, nearcast_handover_end(self.handover))?;
        self.depth = self.depth.saturating_sub(1);
        self.followers.retain(|_| self.depth > 0);
        Ok(())
    }

    fn add(&mut self, host: &mut Host, id: u64) -> Step {
        let is_new = offer!(host, Refusal::NONE, nearcast_handover_add(self.handover, id))?;
        agree(is_new, u32::from(self.followers.insert(id)));
        Ok(())
    }

    fn compare(&self, host: &mut Host, id: u64) -> Step {
        let follows = ask!(host, Refusal::NONE, nearcast_handover_follows(self.handover, id))?;
        assert_eq!(u32::from(self.followers.contains(&id)), follows);
        let totals = ask!(host, Refusal::NONE, nearcast_handover_get_totals(self.handover))?;
        let followers = self.followers.len() as u64;
        assert_eq!(nearcast_handover_totals { depth: self.depth, followers }, totals);
        Ok(())
    }

    /// A call on the scope itself.
    pub(crate) fn use_scope(&mut self, host: &mut Host) -> Step {
        let id = self.index.ids.any(host);
        match host.below(16) {
            0..2 => self.begin(host)?,
            2..5 => self.end(host)?,
            5..7 => self.add(host, id)?,
            7..12 => {
                let index = host.rarely(8, self.index.index, &[Default::default()]);
                let added = offer!(
                    host,
                    Refusal::NONE,
                    nearcast_handover_collect(self.handover, OrZero(index), id)
                )?;
                let before = self.followers.len();
                if index.bits != 0 {
                    self.followers.extend(self.index.carried(host, id));
                }
                agree(added, self.followers.len() - before);
            }
            12 => {
                call!(host, Refusal::NONE, nearcast_handover_clear(self.handover))?;
                (self.depth, self.followers) = Default::default();
            }
            _ => self.compare(host, id)?,
        }
        Ok(())
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let handover = ask!(host, Refusal::NONE, nearcast_handover_create())?;
        Ok(Self { handover, depth: 0, followers: BTreeSet::new(), index: host.companion() })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        if host.one_in(2) { self.use_scope(host) } else { self.index.change(host) }
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        self.index.strangers().into_iter().try_for_each(|id| self.add(host, id))?;
        host.repeat(LULL, |host| {
            let _ =
                self.begin(host).and_then(|()| self.use_scope(host)).and_then(|()| self.end(host));
        });
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        let ids = self.index.ids;
        (0..ids.count).try_for_each(|number| self.compare(host, ids.nth(number)))?;
        self.index.audit(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_handover_destroy(self.handover));
        self.index.destroy(host);
    }
}
