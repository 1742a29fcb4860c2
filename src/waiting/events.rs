//! The warning events of a namespace, by the object that they are about.

use std::collections::BTreeMap;

use crate::object::{Event, Object, Unreadable, is_another_uid};

/// The events, by the name of their object.
#[derive(Default)]
pub struct Events(BTreeMap<String, Vec<Event>>);

impl Events {
    pub fn add(&mut self, object: &Object) -> Result<(), Unreadable> {
        let event: Event = object.read_as()?;
        if event.is_warning() {
            let name = event.involved_object.name.clone();
            self.0.entry(name).or_default().push(event);
        }
        Ok(())
    }

    /// The latest event about an object that `is_wanted` accepts. The events of an earlier object of
    /// the same name, such as a StatefulSet's last pod, do not count.
    pub fn latest(&self, object: &Object, is_wanted: impl Fn(&Event) -> bool) -> Option<&Event> {
        let is_about_it = |event: &&Event| {
            let involved = &event.involved_object;
            involved.kind == object.gvk.kind && !is_another_uid(&involved.uid, &object.meta.uid)
        };
        let events = self.0.get(object.meta.name())?.iter().filter(is_about_it);
        events
            .filter(|event| is_wanted(event))
            .max_by_key(|event| event.last_seen())
    }
}
