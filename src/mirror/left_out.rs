//! Tells a user where the mirror does less than the webhook.

use jiff::Timestamp;

use crate::policy::{Exception, Mode, Policy};
use crate::rules::RULES;
use crate::rules::support::twin::MirrorOptions;

/// What the mirror of this policy cannot do, in a sentence for each limit.
pub fn left_out(policy: &Policy, options: MirrorOptions, now: Timestamp) -> Vec<String> {
    let mut notes = vec![
        note_on_claims(options),
        "the mirror does not see pod specs inside custom resources, only the Pods made from them"
            .to_owned(),
    ];
    notes.extend(note_on_rules_without_twin(policy));
    notes.extend(notes_of_twins(policy, options));
    for exception in &policy.exceptions {
        notes.extend(note_on_expiry(exception, now));
    }
    notes
}

fn note_on_claims(options: MirrorOptions) -> String {
    let if_unknown = if options.beside_webhook {
        "leaves one of unknown kind, and gpu-max-surge, to the webhook"
    } else {
        "denies one of unknown kind beside an extended resource"
    };
    format!(
        "the mirror cannot look claims up: it tells a claim's kind by the words in its names, and \
         {if_unknown}"
    )
}

fn note_on_rules_without_twin(policy: &Policy) -> Option<String> {
    let mut ids = Vec::new();
    for rule in RULES {
        if rule.runs_in.webhook && rule.twin.is_none() && rule.mode(policy) > Mode::Disabled {
            ids.push(rule.id);
        }
    }
    if ids.is_empty() {
        return None;
    }
    Some(format!("only the webhook runs {}", ids.join(", ")))
}

fn notes_of_twins(policy: &Policy, options: MirrorOptions) -> Vec<String> {
    let mut notes = Vec::new();
    for rule in RULES
        .iter()
        .filter(|rule| rule.mode(policy) > Mode::Disabled)
    {
        let is_left_to_webhook = rule.patches() && options.beside_webhook;
        if let Some(make_twin) = rule.twin.filter(|_| !is_left_to_webhook)
            && let Some(limit) = make_twin(policy, options).limit
        {
            notes.push(format!("{}: {limit}", rule.id));
        }
    }
    notes
}

fn note_on_expiry(exception: &Exception, now: Timestamp) -> Option<String> {
    let day = exception.expires?;
    let reason = &exception.reason;
    let note = if exception.has_expired(now) {
        format!("the exception {reason:?} expired on {day} and is left out")
    } else {
        format!(
            "the mirror does not know the date, so export again on {day}, when the exception \
             {reason:?} expires"
        )
    };
    Some(note)
}
