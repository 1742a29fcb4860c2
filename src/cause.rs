//! Why a pod does not get its devices. The names are stable, and programs read them.

use serde::Serialize;
use strum::IntoStaticStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, Serialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    // These ten make a pod never fit.
    ClassMissing,
    NoDriver,
    SelectorError,
    SelectorMatchesNothing,
    TooMany,
    Constraint,
    DeviceTaint,
    NodeTaint,
    NodeSelector,
    ResourceNotOffered,

    // The rest are given only for a pod that waits.
    ClaimMissing,
    DevicesTaken,
    Quota,
    Gated,
    NodePrepare,
    NotDevices,
}

impl Cause {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
