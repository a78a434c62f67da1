//! What one seat can know, gathered from its blocks. Players are numbered as the first block lists
//! them.

use super::lines::{CLAIMS_COP, FOUND_MAFIA, FOUND_VILLAGE, News};
use super::roles::Role;

#[derive(Default)]
pub struct Memory {
    pub players: Vec<Player>,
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
pub struct Player {
    pub name: String,
    pub is_dead: bool,
    /// `None` until this seat knows for certain.
    pub is_mafia: Option<bool>,
    pub shown_role: Option<Role>,
    pub claims_cop: bool,
    /// What it claims to have found: whom, and whether mafia.
    pub findings: Vec<(usize, bool)>,
    pub vote: Option<usize>,
    pub past_votes: Vec<usize>,
}

impl Memory {
    /// Takes a line, and returns the wake-up that it completes, if it does.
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
                .map(|name| Player {
                    name: name.into(),
                    ..Player::default()
                })
                .collect();
            self.own = self.find(own).unwrap_or_default();
            return None;
        }
        if let Moment::Talk { round } = &mut self.moment {
            *round += 1;
        }
        for news in News::read(&block).iter() {
            self.learn(news);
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

    fn player(&mut self, name: &str) -> Option<&mut Player> {
        self.find(name).map(|player| &mut self.players[player])
    }

    /// `None` if the news names someone who is not in the game.
    fn learn(&mut self, news: &News<'_>) -> Option<()> {
        match *news {
            News::Day(day) => {
                self.day = day;
                self.moment = Moment::Talk { round: 1 };
                for player in &mut self.players {
                    player.past_votes.extend(player.vote.take());
                }
                self.players[self.own].is_mafia.get_or_insert(false);
            }
            News::Dealt(role, ref allies) => {
                self.role = role;
                if role == Role::Mafia {
                    for (index, player) in self.players.iter_mut().enumerate() {
                        player.is_mafia =
                            Some(index == self.own || allies.contains(&player.name.as_str()));
                    }
                }
            }
            News::Said {
                speaker,
                message: CLAIMS_COP,
                ..
            } => self.player(speaker)?.claims_cop = true,
            News::Said {
                speaker,
                message: message @ (FOUND_MAFIA | FOUND_VILLAGE),
                subject,
                ..
            } => {
                let finding = (self.find(subject?)?, message == FOUND_MAFIA);
                let speaker = self.player(speaker)?;
                speaker.claims_cop = true;
                if !speaker.findings.contains(&finding) {
                    speaker.findings.push(finding);
                }
            }
            News::Voted { voter, target } => {
                self.player(voter)?.vote = target.and_then(|name| self.find(name))
            }
            News::Verdict(lynched) => {
                if let Moment::Talk { round } = self.moment {
                    self.rounds = round - 1;
                }
                self.moment = Moment::Verdict;
                if let Some((name, role)) = lynched {
                    self.bury(name, Some(role))?;
                }
            }
            News::Killed(name, role) => self.bury(name, role)?,
            News::Night(_) => self.moment = Moment::Night,
            News::Investigated { suspect, is_mafia } => {
                self.player(suspect)?.is_mafia = Some(is_mafia)
            }
            News::Said { .. } | News::Alive(_) => {}
        }
        Some(())
    }

    fn bury(&mut self, name: &str, role: Option<Role>) -> Option<()> {
        let player = self.player(name)?;
        player.is_dead = true;
        player.shown_role = role;
        player.is_mafia = role.map(|role| role == Role::Mafia).or(player.is_mafia);
        Some(())
    }
}
