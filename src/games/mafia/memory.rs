//! What one seat can know, gathered from its blocks. Players are numbered as the first block lists
//! them.

use super::lines::{Announcement, CLAIMS_COP, FOUND_MAFIA, FOUND_VILLAGE};
use super::roles::Role;

#[derive(Default)]
pub struct Memory {
    pub players: Vec<KnownPlayer>,
    pub own: usize,
    pub role: Role,
    pub day: u32,
    pub moment: Moment,
    /// How many rounds a day has, once one has ended.
    pub rounds: u32,
    block: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Moment {
    #[default]
    NotBegun,
    Talk {
        round: u32,
    },
    Verdict,
    Night,
}

#[derive(Default)]
pub struct KnownPlayer {
    pub name: String,
    pub is_dead: bool,
    /// `None` until this seat knows for certain.
    pub is_mafia: Option<bool>,
    pub shown_role: Option<Role>,
    pub claims_cop: bool,
    /// The results that this player has claimed as the cop.
    pub findings: Vec<CopFinding>,
    pub vote: Option<usize>,
    pub past_votes: Vec<usize>,
}

/// The result of an investigation, as a player claims it.
#[derive(Clone, Copy, PartialEq)]
pub struct CopFinding {
    pub suspect: usize,
    pub is_mafia: bool,
}

impl Memory {
    /// Takes a line. If the line completes a block that needs an answer, returns that block.
    pub fn hear(&mut self, line: &str) -> Option<String> {
        if !line.is_empty() {
            self.block.extend([line, "\n"]);
            return None;
        }
        let block = std::mem::take(&mut self.block);
        if self.players.is_empty() {
            let (own, everyone) = block.split_once('\n')?;
            self.players = everyone
                .lines()
                .map(|name| KnownPlayer {
                    name: name.into(),
                    ..KnownPlayer::default()
                })
                .collect();
            self.own = self.find(own).unwrap_or_default();
            return None;
        }
        if let Moment::Talk { round } = &mut self.moment {
            *round += 1;
        }
        for announcement in &Announcement::read(&block) {
            self.learn(announcement);
        }
        Some(block)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.players
            .iter()
            .position(|player| player.name.eq_ignore_ascii_case(name))
    }

    pub fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.players.len()).filter(|&player| !self.players[player].is_dead)
    }

    pub fn votes_for(&self, target: usize) -> usize {
        self.living()
            .filter(|&voter| self.players[voter].vote == Some(target))
            .count()
    }

    fn player(&mut self, name: &str) -> Option<&mut KnownPlayer> {
        self.find(name).map(|player| &mut self.players[player])
    }

    /// Returns `None` if the announcement names someone who is not in the game.
    fn learn(&mut self, announcement: &Announcement<'_>) -> Option<()> {
        match *announcement {
            Announcement::Day(day) => {
                self.day = day;
                self.moment = Moment::Talk { round: 1 };
                for player in &mut self.players {
                    player.past_votes.extend(player.vote.take());
                }
                self.players[self.own].is_mafia.get_or_insert(false);
            }
            Announcement::Dealt { role, ref allies } => {
                self.role = role;
                if role == Role::Mafia {
                    for (index, player) in self.players.iter_mut().enumerate() {
                        player.is_mafia =
                            Some(index == self.own || allies.contains(&player.name.as_str()));
                    }
                }
            }
            Announcement::Said {
                speaker,
                message: CLAIMS_COP,
                ..
            } => self.player(speaker)?.claims_cop = true,
            Announcement::Said {
                speaker,
                message: message @ (FOUND_MAFIA | FOUND_VILLAGE),
                subject,
                ..
            } => {
                let finding = CopFinding {
                    suspect: self.find(subject?)?,
                    is_mafia: message == FOUND_MAFIA,
                };
                let speaker = self.player(speaker)?;
                speaker.claims_cop = true;
                if !speaker.findings.contains(&finding) {
                    speaker.findings.push(finding);
                }
            }
            Announcement::Voted { voter, target } => {
                self.player(voter)?.vote = target.and_then(|name| self.find(name))
            }
            Announcement::NoLynch => self.end_day(),
            Announcement::Lynched { name, role } => {
                self.end_day();
                self.record_death(name, Some(role))?;
            }
            Announcement::Killed { name, role } => self.record_death(name, role)?,
            Announcement::Night(_) => self.moment = Moment::Night,
            Announcement::Investigated { suspect, is_mafia } => {
                self.player(suspect)?.is_mafia = Some(is_mafia)
            }
            Announcement::Said { .. } | Announcement::Alive(_) => {}
        }
        Some(())
    }

    fn end_day(&mut self) {
        if let Moment::Talk { round } = self.moment {
            self.rounds = round - 1;
        }
        self.moment = Moment::Verdict;
    }

    fn record_death(&mut self, name: &str, role: Option<Role>) -> Option<()> {
        let player = self.player(name)?;
        player.is_dead = true;
        player.shown_role = role;
        player.is_mafia = role.map(|role| role == Role::Mafia).or(player.is_mafia);
        Some(())
    }
}
