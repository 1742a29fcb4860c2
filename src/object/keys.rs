//! Looks for a key in JSON of any shape, without building a tree.

use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::fields::Text;

/// serde_json refuses to visit more than 128 levels, but it can skip any number of them.
const MAX_DEPTH: usize = 120;

/// Whether some mapping has this key. The answer may also be yes for JSON that cannot be read.
pub fn may_have_key(json: &str, name: &str) -> bool {
    may_spell(json, name) && may_have_key_that(json, &|key| key == name)
}

pub fn may_have_key_in_any_case(json: &str, name: &str) -> bool {
    may_spell(json, name) && may_have_key_that(json, &|key| key.eq_ignore_ascii_case(name))
}

/// Whether the text has this ASCII word in any case, or an escape that could hide it. Most objects have
/// neither, and this is much faster than reading their keys.
fn may_spell(json: &str, word: &str) -> bool {
    let (text, word) = (json.as_bytes(), word.as_bytes());
    let Some(last) = word.last() else {
        return true;
    };
    let (lower, upper) = (last.to_ascii_lowercase(), last.to_ascii_uppercase());
    memchr::memchr3_iter(lower, upper, b'\\', text).any(|position| {
        let (up_to_here, rest) = text.split_at(position + 1);
        if up_to_here.ends_with(b"\\") {
            return matches!(rest.first(), Some(b'u' | b'/'));
        }
        let start = up_to_here.len().saturating_sub(word.len());
        up_to_here
            .get(start..)
            .is_some_and(|end| end.eq_ignore_ascii_case(word))
    })
}

/// Whether some mapping has a key that `is_wanted` accepts. The answer is also yes for JSON that
/// cannot be read, so that the caller goes on to read it and reports the error.
pub fn may_have_key_that(json: &str, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    let found = Cell::new(false);
    let search = KeySearch {
        is_wanted,
        found: &found,
        depth: 0,
    };
    let result = search.deserialize(&mut serde_json::Deserializer::from_str(json));
    found.get() || result.is_err()
}

#[derive(Clone, Copy)]
struct KeySearch<'a> {
    is_wanted: &'a dyn Fn(&str) -> bool,
    found: &'a Cell<bool>,
    depth: usize,
}

impl KeySearch<'_> {
    fn one_level_down(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }
}

impl<'de> DeserializeSeed<'de> for KeySearch<'_> {
    type Value = IgnoredAny;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<IgnoredAny, D::Error> {
        if self.found.get() || self.depth > MAX_DEPTH {
            input.deserialize_ignored_any(IgnoredAny)
        } else {
            input.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for KeySearch<'_> {
    type Value = IgnoredAny;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<IgnoredAny, A::Error> {
        while let Some(Text(key)) = map.next_key()? {
            if (self.is_wanted)(&key) {
                self.found.set(true);
            }
            map.next_value_seed(self.one_level_down())?;
        }
        Ok(IgnoredAny)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<IgnoredAny, A::Error> {
        while list.next_element_seed(self.one_level_down())?.is_some() {}
        Ok(IgnoredAny)
    }

    fn visit_str<E>(self, _: &str) -> Result<IgnoredAny, E> {
        Ok(IgnoredAny)
    }

    fn visit_bool<E>(self, _: bool) -> Result<IgnoredAny, E> {
        Ok(IgnoredAny)
    }

    fn visit_i64<E>(self, _: i64) -> Result<IgnoredAny, E> {
        Ok(IgnoredAny)
    }

    fn visit_u64<E>(self, _: u64) -> Result<IgnoredAny, E> {
        Ok(IgnoredAny)
    }

    fn visit_f64<E>(self, _: f64) -> Result<IgnoredAny, E> {
        Ok(IgnoredAny)
    }

    fn visit_unit<E>(self) -> Result<IgnoredAny, E> {
        Ok(IgnoredAny)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_key_however_it_is_written_and_never_a_value() {
        let has_key = |json: &str| may_have_key(json, "containers");
        assert!(has_key(
            r#"{"a": [1, -1, 0.5, true, null, {"containers": []}]}"#
        ));
        assert!(has_key(r#"{"cont\u0061iners": 1}"#));
        assert!(!has_key(
            r#"{"a": "containers", "b": [1, -1, 0.5, true, null]}"#
        ));
        assert!(may_have_key(r#"{"a\/b": 1}"#, "a/b"));
        assert!(!has_key(r#"{"CONTAINERS": 1}"#));
        assert!(may_have_key_in_any_case(
            r#"{"CONTAINERS": 1}"#,
            "containers"
        ));
        let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
        assert!(!has_key(&deep));
        assert!(has_key(&format!(r#"{{"a": {deep}, "containers": 1}}"#)));
    }
}
