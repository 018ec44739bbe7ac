//! Reads Bevy's log.

use std::cell::RefCell;
use std::fmt::Debug;
use std::sync::Once;

use bevy::log::tracing::field::Field;
use bevy::log::tracing::{Event, Subscriber};
use bevy::log::tracing_subscriber::layer::{Context, Layer};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;

thread_local! {
    /// An app's systems run on the thread of the test that updates it.
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Recorder;

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| line += &format!("{value:?}"));
        LINES.with_borrow_mut(|lines| lines.push(line));
    }
}

pub(crate) fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let fmt_layer = |_: &mut App| Some(Recorder.boxed());
        App::new().add_plugins(LogPlugin { level: Level::WARN, fmt_layer, ..default() });
    });
}

/// Since the last call there has been one warning or error for each of `words`, and no other.
#[track_caller]
pub(crate) fn expect(words: &[&str]) {
    let lines = LINES.take();
    let is_expected = |(line, words): (&String, &&str)| line.contains(words);
    assert!(lines.len() == words.len() && lines.iter().zip(words).all(is_expected), "{lines:#?}");
}
