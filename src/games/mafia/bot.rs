//! Mafia's house bots.

use super::lines::{
    CLAIMS_COP, FIRST_WITH_SUBJECT, FOUND_MAFIA, FOUND_VILLAGE, MESSAGES, SUSPECTS,
};
use super::memory::{CopFinding, Memory, Moment};
use super::roles::Role;
use crate::games::{HouseBot, Level, Random};

/// How often a bot may vote in a day: enough to follow the majority, but not to fill the day with
/// changes of mind.
const VOTES_A_DAY: u32 = 5;
/// The cop's claim takes this many rounds to be heard.
const ROUNDS_OF_LISTENING: u32 = 2;

pub struct Bot {
    level: Level,
    random: Random,
    memory: Memory,
    votes_left: u32,
    /// The player whom a mafioso accuses when it poses as the cop.
    framed: Option<usize>,
}

impl Bot {
    pub fn new(level: Level, random: Random) -> Self {
        Self {
            level,
            random,
            memory: Memory::default(),
            votes_left: 0,
            framed: None,
        }
    }

    fn name(&self, player: usize) -> &str {
        &self.memory.players[player].name
    }

    fn at_random(&mut self) -> Option<String> {
        let target = self
            .random
            .pick(&self.memory.living().collect::<Vec<_>>())?;
        let choice = self.random.below(24);
        let message = self.random.below(MESSAGES.len());
        match (self.memory.moment, choice) {
            (Moment::Night, _) => Some(self.name(target).into()),
            (Moment::Talk { .. }, 0) if self.memory.day > 0 => {
                Some(format!("vote {}", self.name(target)))
            }
            (Moment::Talk { .. }, 1) if message < FIRST_WITH_SUBJECT => {
                Some(format!("say {message}"))
            }
            (Moment::Talk { .. }, 1) => Some(format!("say {message} {}", self.name(target))),
            _ => None,
        }
    }

    fn by_day(&mut self, round: u32) -> Option<String> {
        if round == 1 {
            self.votes_left = VOTES_A_DAY;
        }
        if let Some(claim) = self.claim() {
            return Some(claim);
        }
        let priority =
            |&player: &usize| self.suspicion(player) + 4 * self.memory.votes_for(player) as i32;
        let target = self.others().max_by_key(priority)?;
        let listening = ROUNDS_OF_LISTENING.min(self.memory.rounds.saturating_sub(1));
        if round == listening && self.suspicion(target) > 0 {
            return Some(format!("say {SUSPECTS} {}", self.name(target)));
        }
        let would_change = self.memory.players[self.memory.own].vote != Some(target);
        // Waiting at random keeps two bots from swapping sides with each other for ever.
        let is_its_turn = self.votes_left == VOTES_A_DAY || self.random.below(2) == 0;
        if round <= listening || !would_change || !is_its_turn {
            return None;
        }
        self.votes_left = self.votes_left.checked_sub(1)?;
        Some(format!("vote {}", self.name(target)))
    }

    /// The next line of a claim to be the cop. The real cop reports all that it knows, and a
    /// mafioso who has been exposed claims to have found its accuser to be mafia.
    fn claim(&mut self) -> Option<String> {
        if self.memory.role == Role::Mafia && self.framed.is_none() {
            self.framed = self.accuser();
        }
        let own = &self.memory.players[self.memory.own];
        let false_finding = self.framed.map(|suspect| CopFinding {
            suspect,
            is_mafia: true,
        });
        let true_findings = self.others().filter_map(|player| self.true_finding(player));
        let mut findings = false_finding.into_iter().chain(true_findings);
        let unreported = findings.find(|finding| !own.findings.contains(finding))?;
        if !own.claims_cop {
            return Some(format!("say {CLAIMS_COP}"));
        }
        let message = if unreported.is_mafia {
            FOUND_MAFIA
        } else {
            FOUND_VILLAGE
        };
        Some(format!("say {message} {}", self.name(unreported.suspect)))
    }

    /// A living opponent who claims to have found that this bot is mafia.
    fn accuser(&self) -> Option<usize> {
        let accusation = CopFinding {
            suspect: self.memory.own,
            is_mafia: true,
        };
        self.others().find(|&player| {
            self.memory.players[player].findings.contains(&accusation) && !self.is_ally(player)
        })
    }

    /// What this bot knows of a player's side, if this bot is the cop.
    fn true_finding(&self, suspect: usize) -> Option<CopFinding> {
        if self.memory.role != Role::Cop {
            return None;
        }
        let is_mafia = self.memory.players[suspect].is_mafia?;
        Some(CopFinding { suspect, is_mafia })
    }

    fn by_night(&mut self) -> Option<String> {
        let mut others: Vec<_> = self.others().collect();
        self.random.shuffle(&mut others);
        let target = match self.memory.role {
            Role::Mafia => others
                .into_iter()
                .max_by_key(|&player| (!self.is_ally(player), self.is_credible_cop(player))),
            Role::Cop => others
                .into_iter()
                .max_by_key(|&player| self.memory.players[player].is_mafia.is_none()),
            _ => others
                .into_iter()
                .find(|&player| self.is_credible_cop(player))
                .or(Some(self.memory.own)),
        };
        Some(self.name(target?).into())
    }

    fn others(&self) -> impl Iterator<Item = usize> {
        self.memory
            .living()
            .filter(|&player| player != self.memory.own)
    }

    fn is_ally(&self, player: usize) -> bool {
        self.memory.role == Role::Mafia && self.memory.players[player].is_mafia == Some(true)
    }

    /// Whether a claim to be the cop fits all that is known.
    fn is_credible_cop(&self, claimant: usize) -> bool {
        let players = &self.memory.players;
        let known = &players[claimant];
        let is_cop = |player: usize| {
            players[player].shown_role == Some(Role::Cop)
                || (player == self.memory.own && self.memory.role == Role::Cop)
        };
        let is_disproved =
            |finding: &CopFinding| players[finding.suspect].is_mafia == Some(!finding.is_mafia);
        known.claims_cop
            && known.is_mafia != Some(true)
            && known.shown_role.is_none_or(|role| role == Role::Cop)
            && known.findings.len() <= self.memory.day as usize
            && !known.findings.iter().any(is_disproved)
            && (0..players.len()).all(|player| player == claimant || !is_cop(player))
    }

    /// How much this bot wants a player lynched.
    fn suspicion(&self, suspect: usize) -> i32 {
        let players = &self.memory.players;
        let player = &self.memory.players[suspect];
        match (self.memory.role, player.is_mafia) {
            (Role::Mafia, Some(true)) => return -1000,
            (Role::Mafia, _) => return 3 * i32::from(player.claims_cop),
            (_, Some(is_mafia)) => return if is_mafia { 1000 } else { -1000 },
            (_, None) => {}
        }
        let cops: Vec<_> = (0..players.len())
            .filter(|&claimant| self.is_credible_cop(claimant))
            .collect();
        let testimony: i32 = cops
            .iter()
            .flat_map(|&cop| &players[cop].findings)
            .filter(|finding| finding.suspect == suspect)
            .map(|finding| if finding.is_mafia { 30 } else { -15 })
            .sum();
        let claim = if cops.contains(&suspect) {
            -20
        } else {
            3 * i32::from(player.claims_cop)
        };
        let voting_record: i32 = player
            .past_votes
            .iter()
            .filter_map(|&target| players[target].is_mafia)
            .map(|was_mafia| if was_mafia { -6 } else { 2 })
            .sum();
        (testimony + claim) / cops.len().max(1) as i32 + voting_record
    }
}

impl HouseBot for Bot {
    fn hear(&mut self, line: &str) -> bool {
        self.memory.hear(line).is_some()
    }

    fn answer(&mut self) -> String {
        let line = match (self.level, self.memory.moment) {
            (Level::Random, _) => self.at_random(),
            (Level::Strong, Moment::Talk { round }) if self.memory.day > 0 => self.by_day(round),
            (Level::Strong, Moment::Night) => self.by_night(),
            (Level::Strong, _) => None,
        };
        line.unwrap_or_default()
    }
}
