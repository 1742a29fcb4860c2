//! Reads an object that has a variable, such as Flux's `${REPLICAS}`, where a string cannot stand.
//!
//! The value of such a field is unknown. It is left out of the object's JSON, so that the rest can be read.

use serde_json::{Value, json};

use crate::facts::AnyFact;
use crate::field::FieldPath;
use crate::object::{Gvk, Object};
use crate::text::has_placeholder;

/// Each takes a few more readings of the object. One that has more of them stays unreadable.
const MAX_UNKNOWN_FIELDS: usize = 64;

#[derive(Clone)]
pub struct UnknownField {
    pub field: FieldPath,
    /// Whether a mapping or a list belongs there, and not a number or a boolean.
    pub holds_fields: bool,
}

/// Takes the variables that make it unreadable out of an object's JSON, and returns their fields.
pub fn take_out_variables(gvk: &Gvk, json: &mut String) -> Vec<UnknownField> {
    let mut unknown = Vec::new();
    if !has_placeholder(json) {
        return unknown;
    }
    while unknown.len() < MAX_UNKNOWN_FIELDS
        && let Some(field) = unreadable_field(gvk, json)
        && let Some(without) = with_variable_replaced(json, &field, nothing_at(&field))
    {
        let takes = |value: Value| {
            let json = with_variable_replaced(json, &field, value);
            json.is_some_and(|json| unreadable_field(gvk, &json).as_ref() != Some(&field))
        };
        let holds_fields = !takes(json!(1)) && !takes(json!(false));
        *json = without;
        unknown.push(UnknownField {
            field,
            holds_fields,
        });
    }
    unknown
}

fn unreadable_field(gvk: &Gvk, json: &str) -> Option<FieldPath> {
    let fact = Object::read(gvk.clone(), json).and_then(|object| AnyFact::of(&object));
    Some(fact.err()?.field)
}

/// An item of a list stays as an empty one, so that the later items keep their indexes.
fn nothing_at(field: &FieldPath) -> Value {
    match field.split_key() {
        Some(_) => Value::Null,
        None => json!({}),
    }
}

/// This is `None` unless the field holds a variable.
fn with_variable_replaced(json: &str, field: &FieldPath, replacement: Value) -> Option<String> {
    let mut object: Value = serde_json::from_str(json).ok()?;
    let value = object.pointer_mut(&field.pointer())?;
    if !value.as_str().is_some_and(has_placeholder) {
        return None;
    }
    *value = replacement;
    Some(object.to_string())
}
