//! Finding entities and observers around points.

use nearcast::ffi::world::find::*;

use super::Trial;
use super::model::EDGE;
use super::queries::ids_of;
use crate::host::*;

impl Trial {
    fn search(&self, host: &mut Host) -> nearcast_search {
        let (entity, usual) = (self.entity(host), self.game.radius);
        let at = self.onward(host, self.place_of(entity), usual / 2);
        let radius = host.pick(&[usual, usual / 4, usual * 3, 0, 1, EDGE]);
        nearcast_search {
            scope: self.scope(host, 4),
            position: self.position(host, at),
            radius: self.length(host, radius),
            layers: host.rarely(3, 0, &[1, 2, 1 << 31]),
            most: host.pick(&[0, 0, 1, 3, 8, u32::MAX]),
            group: host.rarely(3, 0, &[1, 2, u64::MAX]),
        }
    }

    pub(super) fn find(&self, host: &mut Host) -> Step {
        let (count, is_for_entities) = (host.pick(&[1, 1, 2, 0, 30]), !host.one_in(3));
        host.spend(count * self.model.entities.len() / 4);
        let place = |search: &nearcast_search| {
            let at = self.scale.point(search.position)?;
            Some((search.scope, at, self.scale.length(search.radius)?))
        };
        let mut searches = host.rows(count, |host| self.search(host));
        searches.retain(|search| count < 4 || place(search).is_some());
        let answer = |search: &nearcast_search| match place(search)? {
            at if is_for_entities => {
                Some(self.model.find_entities(at, (search.layers, search.group), search.most))
            }
            at => Some(self.model.find_observers(at)),
        };
        let expected: Option<Vec<_>> = searches.iter().map(answer).collect();
        let refusal = self.busy() | invalid(expected.is_none());
        let total = expected.iter().flatten().map(Vec::len).sum();
        let (world, count, mut lists) = (self.world, searches.len(), vec![blank(); searches.len()]);
        macro_rules! send {
            ($function:ident) => {
                list!(
                    host,
                    refusal,
                    total,
                    $function(world, &searches[..], Rows(count), &mut lists[..])
                )?
            };
        }
        let ids = match is_for_entities {
            true => send!(nearcast_world_find_entities),
            false => send!(nearcast_world_find_observers),
        };
        for (row, expected) in expected.unwrap().into_iter().enumerate() {
            let found = ids_of(&lists[row], &ids).to_vec();
            let found =
                if is_for_entities && searches[row].most != 0 { found } else { sorted(found) };
            assert_eq!((lists[row].id, found), (row as u64, expected), "{:?}", searches[row]);
        }
        Ok(())
    }
}
