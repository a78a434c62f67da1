//! The roles and sides, and how roles are dealt to the seats.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::games::Random;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Mafia,
    Cop,
    Doctor,
    #[default]
    Villager,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Mafia,
    Village,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Mafia, Self::Cop, Self::Doctor, Self::Villager];

    pub fn word(self) -> &'static str {
        match self {
            Self::Mafia => "mafia",
            Self::Cop => "cop",
            Self::Doctor => "doctor",
            Self::Villager => "villager",
        }
    }

    /// The words that complete the sentence "They were …".
    pub fn title(self) -> &'static str {
        match self {
            Self::Mafia => "a mafioso",
            Self::Cop => "the cop",
            Self::Doctor => "the doctor",
            Self::Villager => "a villager",
        }
    }

    pub fn side(self) -> Side {
        match self {
            Self::Mafia => Side::Mafia,
            Self::Cop | Self::Doctor | Self::Villager => Side::Village,
        }
    }
}

impl Side {
    pub fn word(self) -> &'static str {
        match self {
            Self::Mafia => "mafia",
            Self::Village => "village",
        }
    }
}

/// The roles in seat order.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast(pub Vec<Role>);

impl Cast {
    fn sorted(seats: usize) -> Vec<Role> {
        let mut roles = vec![Role::Mafia; seats / 3];
        roles.extend([Role::Cop, Role::Doctor]);
        roles.resize(seats, Role::Villager);
        roles
    }

    pub fn draw(seats: usize, seed: u64) -> Self {
        let mut roles = Self::sorted(seats);
        Random::new(seed, "roles").shuffle(&mut roles);
        Self(roles)
    }

    pub fn check(&self, seats: usize) -> Result<(), String> {
        let mut roles = self.0.clone();
        roles.sort();
        let mafia = seats / 3;
        let villagers = seats - seats / 3 - 2;
        if roles == Self::sorted(seats) {
            return Ok(());
        }
        Err(format!(
            "with seats={seats} there are {mafia} mafia, a cop, a doctor and {villagers} \
             villagers; list them all"
        ))
    }
}

impl FromStr for Cast {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let roles = text
            .split(',')
            .map(|word| Role::ALL.into_iter().find(|role| role.word() == word));
        roles
            .collect::<Option<_>>()
            .map(Self)
            .ok_or("list mafia, cop, doctor and villager in seat order, with commas")
    }
}

impl fmt::Display for Cast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.0.iter().map(|role| role.word()).collect();
        f.write_str(&words.join(","))
    }
}
