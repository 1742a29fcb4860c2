//! Waiting for what another process does, so that no test depends on how fast the machine is.

use std::time::{Duration, Instant};

/// The deadline is only there to end a test that has failed.
const DEADLINE: Duration = Duration::from_secs(120);
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Repeats the attempt until it gives a value. `what` completes "gave up waiting for".
#[track_caller]
pub fn wait_for<T>(what: &str, attempt: impl FnMut() -> Option<T>) -> T {
    wait_for_within(DEADLINE, what, attempt)
}

#[track_caller]
pub fn wait_for_within<T>(
    deadline: Duration,
    what: &str,
    mut attempt: impl FnMut() -> Option<T>,
) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        let waited = started.elapsed();
        assert!(waited < deadline, "gave up waiting for {what}");
        std::thread::sleep((waited / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

/// Waits until the condition holds.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || if holds() { Some(()) } else { None });
}
