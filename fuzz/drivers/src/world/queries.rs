//! Questions about a world, and the tiers.

use std::collections::BTreeSet;
use std::ffi::c_char;

use nearcast::ffi::picture::*;
use nearcast::ffi::world::queries::*;
use nearcast::world::Reason;

use super::Trial;
use super::model::Model;
use crate::host::*;
use crate::picture;

pub(super) fn constant_and_name(reason: Reason) -> (u32, &'static str) {
    match reason {
        Reason::Never => (NEARCAST_REASON_NEVER, "out: never"),
        Reason::Scope => (NEARCAST_REASON_SCOPE, "out: scope"),
        Reason::Carrier => (NEARCAST_REASON_CARRIER, "out: carrier"),
        Reason::Claimed => (NEARCAST_REASON_CLAIMED, "in: claimed"),
        Reason::Layers => (NEARCAST_REASON_LAYERS, "out: layers"),
        Reason::Riding => (NEARCAST_REASON_RIDING, "in: riding"),
        Reason::Reach => (NEARCAST_REASON_REACH, "in: reach"),
        Reason::Near => (NEARCAST_REASON_NEAR, "in: near"),
        Reason::Margin => (NEARCAST_REASON_MARGIN, "in: margin"),
        Reason::Linger => (NEARCAST_REASON_LINGER, "in: linger"),
        Reason::Group => (NEARCAST_REASON_GROUP, "out: group"),
        Reason::Shared => (NEARCAST_REASON_SHARED, "in: shared"),
        Reason::Capped => (NEARCAST_REASON_CAPPED, "out: capped"),
        Reason::Removed => (NEARCAST_REASON_REMOVED, "out: removed"),
        _ => (NEARCAST_REASON_FAR, "out: far"),
    }
}

/// The answers of a batch query, each after the id that it is about.
type Answers = Vec<(u64, Vec<u64>)>;

pub(super) fn ids_of<'a, T>(list: &nearcast_world_list, all: &'a [T]) -> &'a [T] {
    &all[list.first as usize..][..list.count as usize]
}

fn answers(lists: &[nearcast_world_list], ids: &[u64]) -> Answers {
    lists.iter().map(|list| (list.id, sorted(ids_of(list, ids).iter().copied()))).collect()
}

/// Asks for a sentence with the room that always suffices, and then with any. `ask` takes a refusal,
/// the room and the count.
pub(super) fn check_text(
    host: &mut Host,
    refusal: Refusal,
    ask: impl Fn(&mut Host, Refusal, &mut [c_char], &mut usize) -> Step,
) -> Step {
    let (mut room, mut count) = ([blank(); NEARCAST_EXPLANATION_CAPACITY as usize], 0);
    ask(host, refusal, &mut room, &mut count)?;
    let mut again = Buffer::new(host, count);
    let outcome = ask(host, again.refusal(), &mut again.items, &mut again.count);
    assert_eq!(text(&again.take(outcome)?), text(&room[..count]));
    Ok(())
}

fn total(answers: &Answers) -> usize {
    answers.iter().map(|(_, ids)| ids.len()).sum()
}

impl Trial {
    pub(super) fn query(&self, host: &mut Host) -> Step {
        let (observer, entity) = (self.observer(host), self.entity(host));
        host.spend(self.model.entities.len() / 2);
        match host.below(46) {
            0..4 => self.held(host, observer),
            4..8 => self.holders(host, entity),
            8..10 => self.holders_batch(host),
            10..14 => self.due(host, observer),
            14 => self.due_all(host),
            15..24 => self.explain(host, observer, entity),
            24 => self.explain_text(host, observer, entity),
            25..28 => self.get_entity(host, entity),
            28..30 => self.read_changes(host),
            30..35 => self.find(host),
            35 => self.get_observer(host, observer),
            36..39 => self.get_link_stats(host, observer),
            39..42 => self.explain_update(host, false),
            42 => self.read_updates(host, false),
            43 => self.read_reasons(host),
            _ if host.one_in(8) => self.picture(host, observer),
            _ => self.get_stats(host),
        }
    }

    /// A list about an observer, which is empty if there is no such observer.
    fn about(&self, observer: u64, list: fn(&Model, u64) -> BTreeSet<u64>) -> Vec<u64> {
        let is_present = self.model.observers.contains_key(&observer);
        if is_present { Vec::from_iter(list(&self.model, observer)) } else { Vec::new() }
    }

    pub(super) fn held(&self, host: &mut Host, id: u64) -> Step {
        let (held, refusal) = (self.about(id, Model::held), self.no_observer(id));
        let found =
            list!(host, self.busy() | refusal, held.len(), nearcast_world_held(self.world, id))?;
        assert_eq!(sorted(found), held, "what {id} holds");
        Ok(())
    }

    fn due(&self, host: &mut Host, id: u64) -> Step {
        let (due, refusal) = (self.about(id, Model::due), self.no_observer(id));
        let found =
            list!(host, self.busy() | refusal, due.len(), nearcast_world_due(self.world, id))?;
        assert_eq!(sorted(found), due, "what is due to {id}");
        Ok(())
    }

    fn expected_holders(&self, host: &mut Host, entity: u64) -> Vec<u64> {
        host.spend(self.model.entities.len() * self.model.observers.len() / 8);
        Vec::from_iter(self.model.holders(entity))
    }

    fn holders(&self, host: &mut Host, id: u64) -> Step {
        let holders = self.expected_holders(host, id);
        let found =
            list!(host, self.busy(), holders.len(), nearcast_world_holders(self.world, id))?;
        assert_eq!(sorted(found), holders, "who holds {id}");
        Ok(())
    }

    fn holders_batch(&self, host: &mut Host) -> Step {
        let count = host.below(6);
        let entities = host.rows(count, |host| self.entity(host));
        let expected: Answers =
            entities.iter().map(|&id| (id, self.expected_holders(host, id))).collect();
        let mut lists = vec![blank(); entities.len()];
        let ids = list!(
            host,
            self.busy(),
            total(&expected),
            nearcast_world_holders_batch(
                self.world,
                &entities[..],
                Rows(entities.len()),
                &mut lists[..]
            )
        )?;
        assert_eq!(answers(&lists, &ids), expected);
        Ok(())
    }

    pub(super) fn due_all(&self, host: &mut Host) -> Step {
        host.spend(self.model.entities.len() * self.model.observers.len());
        let observers = self.model.observers.keys();
        let expected: Answers = observers.map(|&id| (id, sorted(self.model.due(id)))).collect();
        let (mut lists, mut ids) =
            (Buffer::new(host, expected.len()), Buffer::new(host, total(&expected)));
        let outcome = call!(
            host,
            self.busy().or_else(lists.refusal() | ids.refusal()),
            nearcast_world_due_all(
                self.world,
                &mut lists.items[..],
                lists.capacity,
                &mut lists.count,
                &mut ids.items[..],
                ids.capacity,
                &mut ids.count
            )
        );
        let (lists, ids) = (lists.take(outcome), ids.take(outcome));
        assert_eq!(answers(&lists?, &ids?), expected);
        Ok(())
    }

    pub(super) fn set_tiers(&mut self, host: &mut Host) -> Step {
        let (count, mut steps) = (host.pick(&[2, 1, 3, 0, 8, 9]), 0);
        let tiers = host.rows(count, |host| {
            steps += host.rarely(12, self.game.radius / 3 + 1, &[0, 1]);
            let period = host.below(5) as u32;
            nearcast_tier {
                radius: self.length(host, steps),
                period: host.rarely(16, period, &[65_535, 65_536]),
                reserved: host.rarely(100, 0, &[1]),
            }
        });
        let in_steps = |tier: &nearcast_tier| {
            let period = u16::try_from(tier.period).ok().filter(|_| tier.reserved == 0)?;
            Some((self.scale.length(tier.radius)?, u64::from(period)))
        };
        let checked = tiers.iter().map(in_steps).collect::<Option<Vec<_>>>().filter(|tiers| {
            tiers.len() <= NEARCAST_MAX_TIERS as usize && tiers.is_sorted_by(|a, b| a.0 < b.0)
        });
        let refusal = self.busy() | invalid(checked.is_none());
        call!(host, refusal, nearcast_world_set_tiers(self.world, &tiers[..], tiers.len()))?;
        self.model.tiers = checked.unwrap();
        Ok(())
    }

    fn explain(&self, host: &mut Host, observer: u64, entity: u64) -> Step {
        let refusal = self.busy() | self.no_observer(observer) | self.no_entity(entity);
        let (mut found, size) = (blank(), size_of::<nearcast_explanation>());
        call!(
            host,
            refusal,
            nearcast_world_explain(self.world, observer, entity, &mut found, Size(size))
        )?;
        let (reason, nearest) = self.model.explain(observer, entity);
        let (constant, name) = constant_and_name(reason);
        let expected = nearcast_explanation {
            size: size as u32,
            reserved: 0,
            root: self.model.root(entity),
            squared_steps: nearest.unwrap_or(0),
            distance: (nearest.unwrap_or(0) as f64).sqrt() / self.scale.steps_per_unit,
            has_distance: nearest.is_some().into(),
            reason: constant,
            is_in: reason.is_in().into(),
            is_held: self.model.is_held(observer, entity).into(),
        };
        assert_eq!(expected, found, "observer {observer}, entity {entity}");
        host.reach(name);
        Ok(())
    }

    fn explain_text(&self, host: &mut Host, observer: u64, entity: u64) -> Step {
        let refusal = self.busy() | self.no_observer(observer) | self.no_entity(entity);
        check_text(host, refusal, |host, refusal, text, count| {
            let capacity = text.len();
            call!(
                host,
                refusal,
                nearcast_world_explain_text(self.world, observer, entity, text, capacity, count)
            )
        })
    }

    fn picture(&self, host: &mut Host, observer: u64) -> Step {
        let (mut options, bad_frame) = picture::framed(host)?;
        (options.observer, options.scope) = (host.pick(&[observer, 0]), self.scope(host, 4));
        let missing =
            if options.observer == 0 { Refusal::NONE } else { self.no_observer(observer) };
        picture::check(|short, svg, count| {
            let capacity = svg.len();
            call!(
                host,
                (self.busy() | bad_frame | missing).or_else(short),
                nearcast_world_picture(
                    self.world,
                    Options(Some(&mut options)),
                    svg,
                    capacity,
                    count
                )
            )
        })
    }
}
