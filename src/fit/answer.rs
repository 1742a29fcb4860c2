//! What can be said of a pod's devices.

use std::fmt;

use crate::cause::Cause;

/// Whether a pod gets its devices now.
#[derive(Clone, Debug)]
pub enum Fit {
    Fits,
    /// Some node could hold the pod if its devices were free.
    Busy(Problem),
    /// No node of today's cluster could.
    Never(Problem),
    /// We are not sure, for the reason given, or the Kubernetes versions that we support disagree.
    Unknown(&'static str),
}

/// Whether a pod would get its devices if all of them were free. Unlike [`Fit`], this does not change
/// as other pods come and go, so it is worth remembering.
#[derive(Clone, Debug)]
pub enum Prospect {
    Possible,
    Never(Problem),
    /// Some node could hold the pod, but a selector fails on another node's devices. The scheduler
    /// gives a pod up at the first such failure. It runs no selector on a device that is in use, so
    /// the pod is blocked only while one of `devices` is free.
    BlockedByError {
        problem: Problem,
        devices: Vec<DeviceName>,
    },
    Unknown(&'static str),
}

#[derive(Clone, Debug)]
pub struct DeviceName {
    pub driver: String,
    pub pool: String,
    pub device: String,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub cause: Cause,
    pub subject: Subject,
    /// Says what is wrong, and names the subject.
    pub message: String,
    /// Says what to do about it.
    pub hint: String,
    /// Whether the problem would remain whatever nodes were added to the cluster.
    pub outlasts_new_nodes: bool,
    /// Whether the pod is sure to wait. Otherwise it is only likely to.
    pub is_certain: bool,
}

impl Problem {
    /// `reason` completes a sentence that starts with the subject.
    pub(super) fn new(cause: Cause, subject: &Subject, reason: &str, hint: String) -> Self {
        let verdict = match cause {
            Cause::DevicesTaken => "has to wait",
            _ => "cannot get its devices",
        };
        Self {
            cause,
            subject: subject.clone(),
            message: format!("{subject} {verdict}: {reason}"),
            hint,
            outlasts_new_nodes: false,
            is_certain: true,
        }
    }

    pub(super) fn on_any_node(self) -> Self {
        Self {
            outlasts_new_nodes: true,
            ..self
        }
    }
}

/// The part of a pod spec that asks for devices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The entry of `resourceClaims` with this name.
    Claim(String),
    /// The extended resource with this name.
    Resource(String),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Claim(name) => write!(f, "claim {name:?}"),
            Self::Resource(name) => write!(f, "the request for {name}"),
        }
    }
}
