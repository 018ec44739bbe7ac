//! Keys that come and go for ever cause no allocation once their number has stopped rising.

use std::ops::Range;

use nearcast::index::InterestIndex;
use nearcast::publish::{
    Applied, Change, RegionPublisher, RegionSubscriptionReceiver, RegionSubscriptionSender,
};
use nearcast::region::{InterestGrid, RegionKey};

use crate::allocations::{self, NEARLY_FULL_TABLES};

fn assert_steady(mut call: impl FnMut(u64)) {
    (0..3).for_each(&mut call);
    assert_eq!(allocations::on_this_thread(|| (3..1000).for_each(call)), 0);
}

fn keys(numbers: Range<u64>) -> impl Iterator<Item = RegionKey> + Clone {
    numbers.map(RegionKey)
}

#[test]
fn a_publisher_whose_regions_come_and_go_allocates_nothing() {
    for count in NEARLY_FULL_TABLES {
        let (mut index, mut publisher) = (InterestIndex::<()>::new(), RegionPublisher::new());
        assert_steady(|call| {
            let changes = keys(call * count..(call + 1) * count).flat_map(|region| {
                [
                    Change::Subscribe { gateway: 0, region },
                    Change::Unsubscribe { gateway: 0, region },
                ]
            });
            publisher.publish(&mut index, changes, None, |_, ()| {}).unwrap();
        });
    }
}

#[test]
fn a_receiver_whose_regions_come_and_go_allocates_nothing() {
    for count in NEARLY_FULL_TABLES {
        let mut sender = RegionSubscriptionSender::new(InterestGrid::new(64.0, true), 0).unwrap();
        let (mut receiver, mut regions) = (RegionSubscriptionReceiver::new(), Vec::new());
        assert_steady(|call| {
            regions.splice(.., keys(call..call + count));
            sender.update(&regions, &[], &[]).unwrap();
            for message in sender.messages() {
                assert_eq!(receiver.apply(&message), Ok(Applied::Committed));
            }
        });
    }
}
