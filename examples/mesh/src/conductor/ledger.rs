//! Adds up the nodes' reports, and prints them.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::control::{Report, Traffic};
use crate::wire::Address;

#[derive(Default)]
struct Account {
    sent: Traffic,
    tick_times: Vec<Duration>,
}

#[derive(Default)]
pub struct Ledger {
    accounts: BTreeMap<Address, Account>,
    broadcast: Traffic,
    pub ships_taken_over: u64,
    sessions_restarted: u64,
    rejections: u64,
}

fn add(total: &mut Traffic, more: Traffic) {
    total.messages += more.messages;
    total.events += more.events;
    total.bytes += more.bytes;
}

fn columns(name: &str, Traffic { messages, events, bytes }: Traffic) -> String {
    format!("{name:<12}{messages:>10}{events:>12}{bytes:>12}")
}

impl Ledger {
    /// Ticks in which the game stands still are cheap, so their times are left out.
    pub fn record(&mut self, node: Address, report: &Report, is_sailing: bool) {
        let account = self.accounts.entry(node).or_default();
        add(&mut account.sent, report.sent);
        account.tick_times.extend(is_sailing.then_some(report.elapsed));
        add(&mut self.broadcast, report.broadcast);
        self.ships_taken_over += report.ships_taken_over;
        self.sessions_restarted += report.sessions_restarted;
        self.rejections += report.rejections;
    }

    pub fn print(&mut self, gateways: u32) {
        println!(
            "\nsent by       messages      events       bytes   median tick   99th percentile"
        );
        let mut mesh = Traffic::default();
        for (node, Account { sent, tick_times }) in &mut self.accounts {
            add(&mut mesh, *sent);
            tick_times.sort_unstable();
            let [median, slow] = [50, 99].map(|percent| {
                tick_times.get(tick_times.len() * percent / 100).map_or(0, Duration::as_micros)
            });
            println!("{}{median:>11} us{slow:>15} us", columns(&node.to_string(), *sent));
        }
        let mut broadcast = Traffic::default();
        (0..gateways).for_each(|_| add(&mut broadcast, self.broadcast));
        println!("{}", columns("mesh", mesh));
        println!("{}   if every gateway got everything", columns("broadcast", broadcast));
        println!(
            "\nhandovers: {}\nrejected subscriptions: {}\nsessions restarted: {}",
            self.ships_taken_over, self.rejections, self.sessions_restarted
        );
    }
}
