//! Decides an AdmissionReview. Unlike a manifest in a file, a review may be for a subresource. Its
//! object may also be unreadable: a field that the rules need has the wrong type.

use super::decide::{Engine, is_spared_as_controller_made, strongest_outcome_in};
use super::decision::{Decision, UnreadableObject};
use super::scope::is_judged;
use crate::finding::Outcome;
use crate::object::Object;
use crate::policy::{Mode, Policy};
use crate::request::{Operation, Request, Surface};
use crate::review::Review;

/// Whether any rule looks at the review. Of the subresources, the rules look only at those that change
/// a running pod's containers, which are `ephemeralcontainers` and `resize`.
fn is_review_judged(review: &Review) -> bool {
    if review.details.sub_resource.is_empty() {
        is_judged(review.operation, &review.kind)
    } else {
        review.changes_containers()
    }
}

/// Whether any rule could deny the review. Deletions and writes to subresources only draw warnings.
pub fn could_be_denied(review: &Review) -> bool {
    is_review_judged(review)
        && review.operation != Operation::Delete
        && review.details.sub_resource.is_empty()
}

/// Whether the webhook should fetch the objects that the review refers to, if its watches have not
/// seen them. The pods of Kubernetes' own controllers come in bursts, and are not worth it while they
/// cannot be denied. Under `controllerMade: enforce` they can, and so they get their lookups.
pub fn is_worth_lookups(policy: &Policy, review: &Review) -> bool {
    could_be_denied(review)
        && !is_spared_as_controller_made(policy, &review.details.user, &review.kind)
}

impl Engine<'_> {
    /// Decides a review for one of the two webhooks. The answer is `None` if no rule looks at it.
    pub fn decide_review(
        &self,
        review: &Review,
        surface: Surface,
        highest_mode: Mode,
    ) -> Option<Decision> {
        if !is_review_judged(review) {
            return None;
        }
        let error = match &review.object {
            Ok(object) => {
                let request = Request {
                    highest_mode,
                    ..review.request(surface, object)
                };
                return Some(self.decide(&request));
            }
            Err(error) => error,
        };
        let outcome = self.outcome_of_unreadable(review, surface, highest_mode);
        Some(Decision {
            unreadable: outcome.map(|outcome| UnreadableObject {
                error: error.clone(),
                outcome,
            }),
            ..Decision::default()
        })
    }

    /// An object that cannot be read might violate any rule. So the validating webhook refuses it
    /// wherever the namespace's mode is `enforce`. Exceptions do not apply, since they name rules.
    fn outcome_of_unreadable(
        &self,
        review: &Review,
        surface: Surface,
        highest_mode: Mode,
    ) -> Option<Outcome> {
        let namespace = &review.details.namespace;
        let user = &review.details.user;
        if surface == Surface::Mutate || !could_be_denied(review) || self.is_exempt(namespace, user)
        {
            return None;
        }
        let limit_of_mode = strongest_outcome_in(self.mode_in(namespace).min(highest_mode))?;
        let outcome = if is_spared_as_controller_made(self.policy, user, &review.kind) {
            Outcome::Audit
        } else if must_stay_writable(review) {
            Outcome::Warn
        } else {
            Outcome::Deny
        };
        Some(outcome.min(limit_of_mode))
    }
}

/// Whether this is an UPDATE that must not be refused for being unreadable. There are two cases:
///
/// - The stored object is being deleted, and its finalizers have to come off.
/// - The stored object cannot be read either, and its owner has to be able to correct it.
fn must_stay_writable(review: &Review) -> bool {
    let (Operation::Update, Some(old_json)) = (review.operation, review.details.old_json) else {
        return false;
    };
    match Object::read(review.kind.clone(), old_json) {
        Ok(old_object) => old_object.meta.deletion_timestamp.is_some(),
        Err(_) => true,
    }
}
