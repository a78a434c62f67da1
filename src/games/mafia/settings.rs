//! Mafia's own settings.

use super::lines::Wording;
use super::roles::Cast;

#[derive(Clone)]
pub struct MafiaSettings {
    pub rounds: u32,
    pub days: u32,
    pub wording: Wording,
    /// `None` leaves the roles to the seed.
    pub cast: Option<Cast>,
}
