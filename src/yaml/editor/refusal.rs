//! Why the editor leaves a text as it is.

/// The reason why a change is not made. Its text is shown to the user.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::Display, strum::IntoStaticStr,
)]
pub enum Refusal {
    /// The editor does not know the layout, or the edited text does not parse to the right value.
    #[strum(to_string = "its layout is one that cannot be edited safely")]
    Layout,
    /// The text at the place stands for other places too.
    #[strum(
        to_string = "the field has a YAML anchor or comes from an alias, so an edit would change \
                         other places too"
    )]
    Shared,
    /// The edited text lacks a comment, or has it beside something else.
    #[strum(to_string = "its layout is one in which the edit would drop or move a comment")]
    Comment,
    /// The edit does not fit the object's value.
    #[strum(to_string = "the fix would overwrite a field that is set")]
    Overwrite,
    /// The object is an item of a typed list, such as a `DeviceClassList`, and has no `kind`.
    #[strum(to_string = "it takes its apiVersion from its list; \
                         give each item its own apiVersion and kind")]
    InheritedType,
}

/// Why changes that were to be made together are not made.
#[derive(Debug, PartialEq, Eq)]
pub enum ApplyError {
    /// One or more changes cannot be made. The others may succeed without them.
    Refused(Vec<RefusedChange>),
    /// The proof failed, and it does not show which change is at fault.
    Unproven,
}

/// One change that cannot be made.
#[derive(Debug, PartialEq, Eq)]
pub struct RefusedChange {
    /// The index of the change among those that were given.
    pub index: usize,
    pub reason: Refusal,
}
