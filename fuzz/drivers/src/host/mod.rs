//! The program that calls the library: it makes choices, makes mistakes, and checks each status.
//!
//! A driver says which errors a call has earned, makes it with [`call!`], and changes its model only
//! if the call succeeded. Now and then the host gets a handle, a pointer or a size wrong behind the
//! driver's back. The call must then be refused, so the model stays as it is, and later answers show
//! whether the object did too.
//!
//! There are hundreds of calls, so their helpers are `#[inline(never)]` to keep the build short.

mod arguments;
mod input;
mod outputs;
mod strided;

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::fmt::Debug;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, PoisonError};

use fastrand::Rng;
use nearcast::ffi::handover::*;
pub(crate) use nearcast::ffi::library::*;
use nearcast::ffi::scheduler::*;

use arguments::Mistake;
pub(crate) use arguments::{Answer, Argument, Call, Options, OrZero, Rows, Size, Unaligned};
pub(crate) use input::{Input, NEVER, Pool};
pub(crate) use outputs::{
    Buffer, Refusal, agree, blank, check_report, invalid, sorted, unknown, when,
};
pub(crate) use strided::{Strided, narrow};

/// Makes a call that has earned a [`Refusal`]. Counts must fit the arrays passed with them.
macro_rules! call {
    ($host:ident, $refusal:expr, $function:ident($($argument:expr),*)) => {{
        let (refusal, mut call) = ($refusal, $host.begin());
        // SAFETY: each pointer is made from a reference that lasts to the end of the `match`.
        unsafe {
            match $function($(Argument::pass($argument, &mut call)),*) {
                status => $host.finish(stringify!($function), call, refusal, status),
            }
        }
    }};
}

/// Makes a call whose last argument, left out here, is its answer.
macro_rules! ask {
    ($host:ident, $refusal:expr, $function:ident($($argument:expr),*)) => {{
        let mut answer = blank();
        call!($host, $refusal, $function($($argument,)* Answer(&mut answer))).map(|()| answer)
    }};
}

/// Like [`ask!`], for an answer that the caller may decline.
macro_rules! offer {
    ($host:ident, $refusal:expr, $function:ident($($argument:expr),*)) => {{
        let mut answer = $host.optional();
        call!($host, $refusal, $function($($argument,)* answer.as_mut())).map(|()| answer)
    }};
}

/// Makes a call whose last three arguments, left out here, take a list of a known length.
macro_rules! list {
    ($host:ident, $refusal:expr, $length:expr, $function:ident($($argument:expr),*)) => {{
        let mut list = Buffer::new($host, $length);
        let outcome = call!(
            $host,
            $refusal.or_else(list.refusal()),
            $function($($argument,)* &mut list.items[..], list.capacity, &mut list.count)
        );
        list.take(outcome)
    }};
}

/// The defaults that an `_init` function fills in.
macro_rules! defaults {
    ($host:ident, $function:ident) => {{
        let mut options = blank();
        let size = size_of_val(&options);
        call!($host, Refusal::NONE, $function(&mut options, Size(size))).map(|()| options)
    }};
}

/// Makes a call that takes only numbers and returns its answer.
macro_rules! compute {
    ($host:ident, $function:ident($($argument:expr),*)) => {{
        $host.reach(stringify!($function));
        $function($($argument),*)
    }};
}

/// Destroys an object, and checks that this works just once.
macro_rules! destroy {
    ($host:ident, $function:ident($handle:expr)) => {{
        // The first try may be one of the host's mistakes.
        while call!($host, Refusal::NONE, $function($handle)).is_err() {}
        $host.note_destroyed($handle.bits);
        let _ = call!($host, Refusal::of(NEARCAST_ERROR_HANDLE), $function($handle));
    }};
}

/// A refusal ends a step early. It has been checked by then.
pub(crate) type Step<T = ()> = Result<T, nearcast_status>;

/// The functions that succeeded in a run, and the deep states that it got to.
pub type Reached = BTreeSet<&'static str>;

/// An object under test, with its model.
pub(crate) trait Driver: Sized {
    fn create(host: &mut Host) -> Step<Self>;

    fn step(&mut self, host: &mut Host) -> Step;

    /// Grows the object, then keeps it small for so long that it gives the memory back.
    fn spike(&mut self, host: &mut Host) -> Step;

    /// Compares all that can be read.
    fn audit(&mut self, host: &mut Host) -> Step;

    fn destroy(self, host: &mut Host);
}

/// Bounds the time that an input takes. A unit is about one row of a model's work.
const FUEL: usize = 100_000;

/// More items than an object keeps memory for, and more calls than it waits to give it back.
pub(crate) const SPIKE: usize = 600;
pub(crate) const LULL: usize = 1100;

/// libFuzzer treats these as coverage, so it keeps an input that gets to a new state.
#[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
static STATES: [AtomicU8; 8192] = [const { AtomicU8::new(0) }; _];

static IS_TRACING: LazyLock<bool> = LazyLock::new(|| std::env::var_os("NEARCAST_TRACE").is_some());

/// Prints an input on the line of the coming call, if calls are being traced.
pub(crate) fn traced<T: Debug>(value: T) -> T {
    print_input(&value);
    value
}

#[inline(never)]
fn print_input(value: &dyn Debug) {
    if *IS_TRACING {
        eprint!("{value:?} ");
    }
}

pub(crate) struct Host {
    input: Input,
    fuel: usize,
    has_spiked: bool,
    mistake: Option<Mistake>,
    stale: u64,
    strangers: [u64; 2],
    reached: Reached,
}

pub(crate) fn run<D: Driver>(bytes: &[u8]) -> Reached {
    // The count of live handles is the whole process's.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);

    let host = &mut Host {
        input: Input::new(bytes),
        fuel: FUEL,
        has_spiked: false,
        mistake: None,
        stale: 1,
        strangers: [1; 2],
        reached: Reached::new(),
    };
    assert_eq!(compute!(host, nearcast_abi_version()), NEARCAST_ABI_VERSION);
    let live_before = compute!(host, nearcast_live_handle_count());
    let scheduler = ask!(host, Refusal::NONE, nearcast_scheduler_create()).unwrap();
    let handover = ask!(host, Refusal::NONE, nearcast_handover_create()).unwrap();
    host.strangers = [scheduler.bits, handover.bits];
    while host.has_more() {
        host.begin_step();
        if let Ok(driver) = D::create(host) {
            live(driver, host);
        }
    }
    destroy!(host, nearcast_scheduler_destroy(scheduler));
    destroy!(host, nearcast_handover_destroy(handover));
    assert_eq!(nearcast_live_handle_count(), live_before, "an object leaked");
    std::mem::take(&mut host.reached)
}

fn live<D: Driver>(mut driver: D, host: &mut Host) {
    while host.has_more() {
        let mut step = |host: &mut Host| {
            host.begin_step();
            let _ = driver.step(host);
        };
        match host.byte() {
            0..245 => step(host),
            245..254 => {
                let steps = host.below(64);
                host.repeat(steps, step);
            }
            254 => break,
            // It takes as long as many other inputs, so it is rare.
            255 if host.byte() == 90 && !host.has_spiked => {
                let fuel = std::mem::replace(&mut host.fuel, 10 * FUEL);
                (host.has_spiked, host.mistake) = (true, None);
                let outcome = driver.spike(host);
                host.reach_if(outcome.is_ok(), "a spike");
                host.fuel = fuel;
            }
            255 => {}
        }
    }
    host.take_care();
    let _ = driver.audit(host);
    host.begin_step();
    driver.destroy(host);
    host.take_care();
}

impl Host {
    fn has_more(&self) -> bool {
        self.fuel > 0 && !self.input.is_empty()
    }

    #[inline(never)]
    fn begin_step(&mut self) {
        self.spend(20);
        self.mistake =
            self.one_in(12).then(|| Mistake { after: self.below(8), way: self.below(56) });
    }

    /// Makes no mistake for the rest of this step.
    pub(crate) fn take_care(&mut self) {
        self.mistake = None;
    }

    pub(crate) fn spend(&mut self, work: usize) {
        self.fuel = self.fuel.saturating_sub(work);
    }

    /// Makes any number of choices from two bytes of input.
    #[inline(never)]
    fn expand(&mut self, action: &mut dyn FnMut(&mut Self)) {
        let seed = self.up_to(0xFFFF);
        let outer = self.input.expansion.replace(Rng::with_seed(seed));
        action(self);
        self.input.expansion = outer;
    }

    /// Does something many times, while the fuel lasts.
    pub(crate) fn repeat(&mut self, times: usize, mut action: impl FnMut(&mut Self)) {
        self.expand(&mut |host| {
            for _ in 0..times {
                if host.fuel > 0 {
                    host.spend(4);
                    action(host);
                }
            }
        });
    }

    /// The fuzzer chooses the fields of a few rows, and only a seed for many.
    pub(crate) fn rows<T>(&mut self, count: usize, mut row: impl FnMut(&mut Self) -> T) -> Vec<T> {
        self.spend(2 * count);
        let mut rows = Vec::with_capacity(count);
        let fill: &mut dyn FnMut(&mut Self) =
            &mut |host| (0..count).for_each(|_| rows.push(row(host)));
        if count <= 3 {
            fill(self)
        } else {
            self.expand(fill)
        }
        rows
    }

    /// Creates an object that the one under test works with.
    pub(crate) fn companion<D: Driver>(&mut self) -> D {
        self.take_care();
        D::create(self).unwrap()
    }

    /// Notes a function or a state, so that a test can show that the corpus gets there.
    #[inline(never)]
    pub(crate) fn reach(&mut self, what: &'static str) {
        if cfg!(test) {
            self.reached.insert(what);
        } else {
            let hash =
                what.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(33) ^ usize::from(byte));
            STATES[hash % STATES.len()].store(1, Relaxed);
        }
    }

    pub(crate) fn reach_if(&mut self, condition: bool, what: &'static str) {
        if condition {
            self.reach(what);
        }
    }

    pub(crate) fn note_destroyed(&mut self, bits: u64) {
        self.stale = bits;
    }

    #[inline(never)]
    pub(crate) fn begin(&mut self) -> Call {
        Call::new(self.mistake.take(), self.stale, self.strangers)
    }

    /// # Safety
    ///
    /// The call's outputs must still be alive.
    #[track_caller]
    #[inline(never)]
    pub(crate) unsafe fn finish(
        &mut self,
        function: &'static str,
        call: Call,
        refusal: Refusal,
        status: nearcast_status,
    ) -> Step {
        self.mistake = call.mistake;
        if *IS_TRACING {
            eprintln!("{function} -> {status}");
        }
        let earned = refusal | call.earned;
        assert!(
            earned.allows(status),
            "{function} returned {status}, not one of {:?}. The last message: {}",
            earned.statuses(),
            last_error(NEARCAST_MESSAGE_CAPACITY as usize),
        );
        if status == NEARCAST_OK {
            self.reach(function);
            return Ok(());
        }
        if status != NEARCAST_ERROR_BUFFER_TOO_SMALL {
            // SAFETY: passed on from our caller.
            assert!(unsafe { call.wrote_nothing() }, "{function} was refused, but wrote an output");
        }
        let message = last_error(NEARCAST_MESSAGE_CAPACITY as usize);
        assert!(!message.is_empty() && message.starts_with(&last_error(1 + self.fuel % 40)));
        self.reach("nearcast_last_error");
        Err(status)
    }
}

impl Deref for Host {
    type Target = Input;

    fn deref(&self) -> &Input {
        &self.input
    }
}

impl DerefMut for Host {
    fn deref_mut(&mut self) -> &mut Input {
        &mut self.input
    }
}

fn last_error(capacity: usize) -> String {
    let mut message = vec![blank(); capacity];
    // SAFETY: it has that capacity.
    let length = unsafe { nearcast_last_error(message.as_mut_ptr(), capacity) };
    text(&message[..capacity.min(length + 1)])
}

/// Checks that a text is UTF-8, with one 0 byte at its end.
#[track_caller]
pub(crate) fn text(characters: &[c_char]) -> String {
    let bytes: Vec<u8> = characters.iter().map(|character| character.to_ne_bytes()[0]).collect();
    CStr::from_bytes_with_nul(&bytes).unwrap().to_str().unwrap().to_owned()
}
