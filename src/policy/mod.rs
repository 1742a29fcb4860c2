//! The policy file, and the namespace labels that override it. docs/policy.md describes both.
//!
//! The doc comments of the types that the file is read into become descriptions in its JSON Schema.

mod built_in_devices;
mod device_kind;
mod device_table;
mod exception;
mod file;
mod labels;
mod load;
mod migration;
mod options;
mod origin;
mod schema;
mod validate;
mod version;

pub use device_kind::{DeviceKind, DeviceKinds, Names};
pub use device_table::{DeviceTable, has_any_word, regex_of_words};
pub use exception::{Exception, optional_day, start_of};
pub use file::Policy;
pub use labels::{ChangePolicy, DevicePath, LabelValue, Mode, NamespaceLabel};
pub use options::{LabelOption, OptionsType, RuleKeys, RuleOptions};
pub use origin::{PolicyOrigin, PolicySource};
pub use schema::schema;
pub use version::KubernetesVersion;
