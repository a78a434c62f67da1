//! Who may see a match's secrets.

/// The viewers that a match's story and frames are made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Anyone, while the match is being played. The players may be among them.
    Public,
    /// Anyone, once the match is over and its secrets can help nobody.
    Everyone,
}

impl Audience {
    pub fn sees_secrets(self) -> bool {
        self == Self::Everyone
    }
}
