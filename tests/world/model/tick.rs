//! A tick: the cap, the budget and the lists.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use nearcast::world::Reason;

use super::rules::Viewer;
use super::{Hold, Model};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct News {
    pub(crate) observer: u64,
    pub(crate) leaves: Vec<(u64, Reason)>,
    pub(crate) enters: Vec<u64>,
}

/// What `max_enters` did to one observer's arrivals.
#[derive(Clone, Copy, Debug, Default)]
struct Ration {
    /// How many entities arrived before the last unit did.
    before_last: usize,
    /// How many arrived in all, if its own budget had room for more that waited.
    cut_at: Option<usize>,
}

impl Model {
    /// Takes the world's word only for how a tick past `max_enters` is shared out, which is not
    /// promised: that is, for the length of each of `found`'s enter lists.
    pub(crate) fn tick(&mut self, found: &[News], was_limited: bool) {
        let limit = self.options.max_enters as usize;
        let before = was_limited.then(|| self.clone());
        self.run_tick(None);
        let enters: usize = self.news.iter().map(|news| news.enters.len()).sum();
        assert_eq!(was_limited, enters > limit, "tick {} would list {enters}", self.ticks);
        let Some(before) = before else { return };

        *self = before;
        let rations = self.run_tick(Some(found));
        assert!(rations.values().map(|ration| ration.before_last).sum::<usize>() <= limit);
        let equals = rations.iter().filter(|(id, _)| self.observers[id].sources.is_empty());
        let most = equals.clone().map(|(_, ration)| ration.before_last).max();
        let least = equals.filter_map(|(_, ration)| ration.cut_at).min();
        assert!(least.is_none() || most < least, "no one budget gives {rations:?}");
    }

    fn run_tick(&mut self, found: Option<&[News]>) -> BTreeMap<u64, Ration> {
        self.ticks += 1;
        self.news.clear();
        self.updates.clear();
        let mut sources_first = Vec::from_iter(self.observers.keys().copied());
        sources_first.sort_by_cached_key(|&id| self.upstream(id).len());
        let mut rations = BTreeMap::new();
        for id in sources_first {
            let own = found.into_iter().flatten().find(|news| news.observer == id);
            let enters = found.map(|_| own.map_or(0, |news| news.enters.len()));
            rations.insert(id, self.tick_observer(id, enters));
        }
        self.news.sort_by_key(|news| news.observer);
        self.entities.values_mut().for_each(|entity| entity.touched = 0);
        rations
    }

    fn tick_observer(&mut self, id: u64, most_enters: Option<usize>) -> Ration {
        let mut viewer = self.viewer(id);
        viewer.capped = viewer.find_capped();
        let (before, (after, ration)) = (&viewer.observer.held, viewer.holdings(most_enters));

        let why = |life: u64, id: u64| match self.entities.get(&id) {
            Some(entity) if entity.life == life => viewer.reason(id),
            _ => Reason::Removed,
        };
        let mut leaves = Vec::from_iter(before.iter().filter(|it| !after.contains_key(it.0)));
        let mut enters = Vec::from_iter(after.iter().filter(|it| !before.contains_key(it.0)));
        leaves.sort_by_key(|(_, hold)| (Reverse(hold.depth), hold.id));
        enters.sort_by_key(|(_, hold)| (hold.depth, hold.id));
        let news = News {
            observer: id,
            leaves: leaves.iter().map(|&(&life, hold)| (hold.id, why(life, hold.id))).collect(),
            enters: enters.iter().map(|(_, hold)| hold.id).collect(),
        };

        let views = self.active_views(id);
        if !views.is_empty() {
            self.observer(id).last_views = views;
        }
        self.observer(id).held = after;
        self.plan_updates(id, &news.enters.iter().copied().collect());
        if news.leaves.len() + news.enters.len() > 0 {
            self.news.push(news);
        }
        ration
    }
}

impl Viewer<'_> {
    fn find_capped(&self) -> BTreeSet<u64> {
        use Reason::*;
        let Self { model, observer, .. } = self;
        let mut ranked = Vec::new();
        for (&id, entity) in model.entities.iter().filter(|_| observer.cap != 0) {
            if entity.fields.layers & observer.cap_layers != 0
                && matches!(self.reason(id), Shared | Near | Margin | Linger)
            {
                let is_held = observer.held.contains_key(&entity.life);
                let less = if is_held { model.options.margin as i64 } else { 0 };
                let distance = self.nearest(id).map_or(i64::MAX, |it| it.isqrt() as i64 - less);
                ranked.push((distance, !is_held, id));
            }
        }
        ranked.sort();
        ranked.into_iter().skip(observer.cap as usize).map(|(.., id)| id).collect()
    }

    /// What it holds after the tick, by life.
    fn holdings(&self, most_enters: Option<usize>) -> (BTreeMap<u64, Hold>, Ration) {
        let (model, before) = (self.model, &self.observer.held);
        let mut units = BTreeMap::<u64, Vec<(u64, Hold)>>::new();
        for (&id, entity) in &model.entities {
            let reason = self.reason(id);
            if reason.is_in() {
                let new = Hold { id, sent: model.ticks, ..Hold::default() };
                let mut hold = before.get(&entity.life).copied().unwrap_or(new);
                hold.lingered = if reason == Reason::Linger { hold.lingered + 1 } else { 0 };
                hold.depth = model.chain(id).count() - 1;
                units.entry(model.root(id)).or_default().push((entity.life, hold));
            }
        }
        let (mut arriving, free): (Vec<_>, Vec<_>) = units.into_iter().partition(|(root, unit)| {
            !self.claims.contains(root) && !unit.iter().any(|(life, _)| before.contains_key(life))
        });
        arriving.sort_by_cached_key(|&(root, _)| {
            let distance = self.nearest(root).unwrap_or(u64::MAX);
            ((self.reason(root) != Reason::Reach).then_some(distance), root)
        });

        let mut after = BTreeMap::from_iter(free.into_iter().flat_map(|(_, unit)| unit));
        let free_enters = after.keys().filter(|life| !before.contains_key(life)).count();
        let (budget, mut spent, mut ration) = (self.observer.fields.budget, 0, Ration::default());
        for (_, unit) in arriving {
            if budget != 0 && spent >= budget as usize {
                break;
            }
            // Even past the limit, everyone gets one arrival.
            if spent != 0 && most_enters.is_some_and(|most| free_enters + spent >= most) {
                ration.cut_at = Some(spent);
                break;
            }
            ration.before_last = spent;
            spent += unit.len();
            after.extend(unit);
        }
        (after, ration)
    }
}
