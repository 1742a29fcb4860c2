//! Entry points for the fuzzer and the property tests. They are no part of the public interface.

mod fit;
mod selectors;

use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use jiff::Timestamp;

use crate::check::{self, Checker};
use crate::file::File;
use crate::manifest::Inputs;
use crate::policy::Policy;
use crate::report::Format;
use crate::server::{Call, Log, Phase, State, admit};
use crate::yaml::Source;

pub use fit::{FitAnswer, fit};

const FORMATS: [Format; 5] = [
    Format::Text { colour: true },
    Format::Json,
    Format::Sarif,
    Format::Junit,
    Format::Github,
];

/// A server with the default policy, no cluster and no log.
static STATE: LazyLock<State> = LazyLock::new(|| {
    let log = Log::server_log(std::io::sink());
    State::new(Policy::default(), None, log, None)
});

/// Returns what /validate and /mutate answer to a body, in that order.
pub fn review(body: &[u8]) -> Vec<Result<Vec<u8>, String>> {
    let mut answers = Vec::new();
    for phase in [Phase::Validate, Phase::Mutate] {
        // Without a cluster there is nothing to wait for, so one poll does and no runtime is needed.
        let call = Call {
            phase,
            highest_mode: crate::policy::Mode::Enforce,
        };
        let admission = pin!(admit(&STATE, call, body, Duration::ZERO));
        if let Poll::Ready(answer) = admission.poll(&mut Context::from_waker(Waker::noop())) {
            answers.push(answer);
        }
    }
    answers
}

/// Checks a file's bytes and writes the report. Returns the bytes as `fix` leaves them, or none if
/// it cannot write them.
pub fn check_and_fix(bytes: &[u8]) -> Option<Vec<u8>> {
    let file = Arc::new(File {
        name: "input.yaml".to_owned(),
        path: None,
        source: Source::decode(bytes.to_vec()).ok()?,
    });
    let policy = Policy::default();
    let inputs = Inputs::read(&file, true);
    let checker = Checker::new(&policy, Timestamp::UNIX_EPOCH, "default", &inputs.manifests);

    // The input's length picks the format, so that a fuzzer reaches all of them.
    let format = *FORMATS.get(bytes.len() % FORMATS.len())?;
    let report = checker.report(&inputs);
    report.write(format, &|_| true, &mut std::io::sink()).ok()?;

    let fixed_file = match check::fix(&checker, &inputs).pop() {
        Some(fixed) => fixed.after,
        None => file,
    };
    fixed_file.source.to_bytes().ok()
}

/// Panics unless both routes answer the input, only JSON is taken for a review, and a second `fix`
/// changes nothing.
pub fn survives(bytes: &[u8]) {
    let answers = review(bytes);
    assert_eq!(answers.len(), 2);
    if answers.iter().any(Result::is_ok) {
        // The server takes a byte order mark and a form feed for white space, and serde_json does not.
        let text = String::from_utf8_lossy(bytes).replace(['\u{feff}', '\u{c}'], " ");
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok());
    }
    if let Some(fixed) = check_and_fix(bytes) {
        assert_eq!(check_and_fix(&fixed), Some(fixed));
    }
}

/// Panics unless the input, taken as a device selector, is evaluated and explained consistently.
pub fn survives_as_selector(bytes: &[u8]) {
    assert!(!selectors::SAMPLES.is_empty());
    selectors::evaluate_and_explain(&String::from_utf8_lossy(bytes), &selectors::SAMPLES);
}

#[cfg(test)]
mod fit_cases;
#[cfg(test)]
mod properties;
