//! The rows of the standings, and the ties of a bracket. Databases hold these as JSON for frozen
//! tournaments, so fields may be added but never changed.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub rank: usize,
    pub name: Name,
    pub points: f64,
    /// How many matches took place. Wins, draws and losses add up to this.
    pub played: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// Byes, and matches whose opponent was absent.
    pub walkovers: u32,
    pub forfeits: u32,
    /// The sum of the opponents' points.
    pub buchholz: f64,
    /// The sum of the opponents' points, each weighted by the score against that opponent.
    pub sonneborn_berger: f64,
    /// How many rounds of a knockout it came through, byes included.
    pub rounds_won: u32,
    pub withdrawn: bool,
    /// Whether it is level on everything with a neighbour, so that only the seed decides its rank.
    pub tied: bool,
    /// The tournament leaves this empty, for the code that shows the standings to fill in.
    pub display_name: Option<String>,
    /// Whether its version came after the deals were disclosed, so that it played other deals.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fresh_deals: bool,
    /// In a gauntlet, the points against each baseline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub baselines: Vec<BaselineScore>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaselineScore {
    pub name: Name,
    pub points: f64,
}

/// One tie of the bracket, as far as it is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BracketPlace {
    pub round: u32,
    pub table: u32,
    /// Who comes from the upper and from the lower half.
    pub players: [Option<usize>; 2],
    /// Each player's points in this tie.
    pub points: [f64; 2],
    /// Whether nobody came out of one of the halves.
    pub is_bye: bool,
    pub is_decided: bool,
    pub winner: Option<usize>,
}
