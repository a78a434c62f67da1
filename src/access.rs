//! Who may see what. Every way out of the server asks a [`Viewer`], and decides nothing itself.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

/// Each role may do all that the ones before it may.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Plays, hands in, and reads what is its own
    #[default]
    Player,
    /// Also reads everything, gives extensions, replaces a player's token, and voids a match
    Assistant,
    /// Gives every order
    Organiser,
}

/// An account whose holder has proved it.
#[derive(Clone, Debug, Serialize)]
pub struct Identity {
    pub name: Name,
    pub role: Role,
}

/// What the server keeps from the public at this moment.
#[derive(Clone, Default)]
pub struct Privacy {
    pub publishes_display_names: bool,
    /// The gauntlets that are not published, since their results are marks.
    pub private_tournaments: Vec<Name>,
    /// The tournaments whose deals someone who may still hand in is to play.
    pub sealed_tournaments: Vec<Name>,
}

#[derive(Clone)]
pub struct Viewer {
    name: Option<Name>,
    is_staff: bool,
    privacy: Privacy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatchAccess {
    Hidden,
    /// Its players, its results and the kinds of its faults.
    ResultOnly,
    Whole,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TournamentAccess {
    Hidden,
    /// Its plan and its progress, and this player's own results.
    OwnPart(Name),
    Whole,
}

/// Someone lacks the right to what they asked for. The text names the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Forbidden {
    pub is_signed_in: bool,
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "match {0} is sealed, since an entrant may still hand in a bot that plays the same \
     deal; ask again after its tournament's last deadline"
)]
pub struct Sealed(pub u64);

impl Role {
    pub fn is_staff(self) -> bool {
        self >= Self::Assistant
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Assistant => "assistant",
            Self::Organiser => "organiser",
        }
    }
}

impl Viewer {
    /// With no identity, it is a visitor.
    pub fn new(identity: Option<Identity>, privacy: Privacy) -> Self {
        Self {
            is_staff: identity.as_ref().is_some_and(|it| it.role.is_staff()),
            name: identity.map(|identity| identity.name),
            privacy,
        }
    }

    /// Whoever can read the data folder, and so sees everything.
    pub fn owner() -> Self {
        Self {
            name: None,
            is_staff: true,
            privacy: Privacy::default(),
        }
    }

    /// Viewers with the same key see the same, and so may share a cached response.
    pub fn cache_key(&self) -> String {
        match &self.name {
            _ if self.is_staff => "staff".into(),
            Some(name) => format!("player {name}"),
            None => "visitor".into(),
        }
    }

    /// A player's address and ids, and its versions' files, digests, logs, times and failures.
    pub fn sees_details_of(&self, player: &Name) -> bool {
        self.is_staff || self.name.as_ref() == Some(player)
    }

    /// Whether it sees the addresses and ids of so many people under a name whose details it sees.
    /// A team's members sign in as the team, so none of them can be shown just her own.
    pub fn sees_ids_among(&self, people: usize) -> bool {
        self.is_staff || people == 1
    }

    /// A bot's log of a match that has no record, as when it was called off, may hold a sealed deal.
    pub fn sees_logs_without_record(&self) -> bool {
        self.is_staff
    }

    pub fn sees_display_name_of(&self, player: &Name) -> bool {
        self.privacy.publishes_display_names || self.sees_details_of(player)
    }

    pub fn access_to_tournament(&self, tournament: &Name) -> TournamentAccess {
        if self.is_staff || !self.privacy.private_tournaments.contains(tournament) {
            return TournamentAccess::Whole;
        }
        let own_part = self.name.clone().map(TournamentAccess::OwnPart);
        own_part.unwrap_or(TournamentAccess::Hidden)
    }

    pub fn access_to_match(&self, tournament: Option<&Name>, players: &[Name]) -> MatchAccess {
        let Some(tournament) = tournament.filter(|_| !self.is_staff) else {
            return MatchAccess::Whole;
        };
        let is_shown = match self.access_to_tournament(tournament) {
            TournamentAccess::Hidden => false,
            TournamentAccess::OwnPart(name) => players.contains(&name),
            TournamentAccess::Whole => true,
        };
        if !is_shown {
            MatchAccess::Hidden
        } else if self.privacy.sealed_tournaments.contains(tournament) {
            MatchAccess::ResultOnly
        } else {
            MatchAccess::Whole
        }
    }

    pub fn ensure_staff(&self) -> Result<(), Forbidden> {
        self.ensure(self.is_staff, || "only staff may see this".into())
    }

    pub fn ensure_details_of(&self, player: &Name) -> Result<(), Forbidden> {
        let why = || format!("only {player} and staff may see this");
        self.ensure(self.sees_details_of(player), why)
    }

    pub fn ensure_tournament(&self, tournament: &Name) -> Result<TournamentAccess, Forbidden> {
        let access = self.access_to_tournament(tournament);
        let why = || format!("{tournament} is a gauntlet that its organiser has not published");
        self.ensure(access != TournamentAccess::Hidden, why)?;
        Ok(access)
    }

    /// Fails if nothing of the match may be seen.
    pub fn ensure_match(
        &self,
        id: u64,
        tournament: Option<&Name>,
        players: &[Name],
    ) -> Result<MatchAccess, Forbidden> {
        let access = self.access_to_match(tournament, players);
        let why = || format!("match {id} is only for its players and for staff");
        self.ensure(access != MatchAccess::Hidden, why)?;
        Ok(access)
    }

    /// For a match's seed, moves and logs. Fails with [`Forbidden`] or [`Sealed`].
    pub fn ensure_whole_match(
        &self,
        id: u64,
        tournament: Option<&Name>,
        players: &[Name],
    ) -> anyhow::Result<()> {
        let access = self.ensure_match(id, tournament, players)?;
        anyhow::ensure!(access == MatchAccess::Whole, Sealed(id));
        Ok(())
    }

    fn ensure(&self, is_allowed: bool, why: impl FnOnce() -> String) -> Result<(), Forbidden> {
        if is_allowed {
            return Ok(());
        }
        let is_signed_in = self.name.is_some();
        let remedy = if is_signed_in { "" } else { "; sign in first" };
        Err(Forbidden {
            is_signed_in,
            text: why() + remedy,
        })
    }
}
