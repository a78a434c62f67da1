//! Whether changes are being stored.

#[derive(Clone, Debug, PartialEq)]
pub enum Health {
    Working,
    /// A commit failed for a reason that may pass, and is being tried again.
    Stuck(String),
    /// The writer has ended without being closed. The changes that were waiting are never stored.
    Dead(String),
    /// The writer has ended as it was asked to, with the reason if it could not leave everything in
    /// the main file.
    Closed(Option<String>),
}

impl Health {
    pub fn trouble(&self) -> Option<&str> {
        match self {
            Self::Working => None,
            Self::Stuck(why) | Self::Dead(why) => Some(why),
            Self::Closed(why) => why.as_deref(),
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Dead(_) | Self::Closed(_))
    }
}
