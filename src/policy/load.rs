//! Reads a policy from YAML.

use std::path::{Path, PathBuf};

use super::file::{HEADER, Policy};
use super::labels::Mode;
use super::options::RuleKeys;
use super::validate;
use crate::field::FieldPath;
use crate::yaml::{Config, ConfigError, Error, Node};

const FILE_NAME: &str = ".devicegate.yaml";
const MISSPELT_FILE_NAME: &str = ".devicegate.yml";

impl Policy {
    /// Reads a policy file, or gives the defaults if there is none. `max_mode` is the `--mode` flag.
    pub fn open(
        path: Option<&Path>,
        max_mode: Mode,
        rules: &[RuleKeys],
    ) -> Result<Self, ConfigError> {
        let mut policy = match path {
            Some(path) => Self::of_file(&Config::open(path)?, rules)?,
            None => Self::default(),
        };
        policy.max_mode = max_mode;
        Ok(policy)
    }

    /// The nearest .devicegate.yaml, from the working folder upwards.
    pub fn find_file() -> Result<Option<PathBuf>, ConfigError> {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let mut folder = PathBuf::new();
        for _ in working_folder.ancestors() {
            // A link that leads nowhere is found too, and then fails to open.
            let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
            if exists(FILE_NAME) {
                return Ok(Some(folder.join(FILE_NAME)));
            }
            if exists(MISSPELT_FILE_NAME) {
                return Err(ConfigError {
                    file: folder.join(MISSPELT_FILE_NAME).display().to_string(),
                    position: None,
                    message: format!(
                        "this policy file would not be used under its present name; rename it to {FILE_NAME}"
                    ),
                });
            }
            folder.push("..");
        }
        Ok(None)
    }

    pub fn of_file(file: &Config, rules: &[RuleKeys]) -> Result<Self, ConfigError> {
        file.read(|root| Self::read_whole_file(root, rules))
    }

    fn read_whole_file(root: &Node, rules: &[RuleKeys]) -> Result<Self, Error> {
        let policy = Self::read(root, rules)?;
        for (key, value) in HEADER {
            if root.get(key).is_none() {
                let message = format!("{key} is missing; add {key}: {value}");
                return Err(Error::at(root.span.start, message));
            }
        }
        Ok(policy)
    }

    /// Reads a policy that may be part of another file, and so may lack `apiVersion` and `kind`.
    pub fn read(node: &Node, rules: &[RuleKeys]) -> Result<Self, Error> {
        for (key, expected) in HEADER {
            if let Some(value) = node.get(key)
                && value.text() != Some(expected)
            {
                let found = value.text().unwrap_or_default();
                let message = format!("{key} is {found:?}, but in a policy it must be {expected}");
                return Err(node.error(&FieldPath::of(key), message));
            }
        }
        validate::keys(node, rules)?;
        let mut policy: Self = node.deserialize()?;
        for rule in rules {
            if let Some(options) = rule.options
                && let Some(entry) = node.at(&FieldPath::of("rules").key(rule.id))
            {
                policy.options.push((options.read)(entry)?);
            }
        }
        validate::values(&policy, rules)
            .map_err(|mistake| node.error(&mistake.field, mistake.message))?;
        policy.devices.lowercase_words();
        Ok(policy)
    }
}
