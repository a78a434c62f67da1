//! Mafia for a person, who is asked only when there is something to answer.

use super::lines::{Announcement, FIRST_WITH_SUBJECT, MESSAGES};
use super::memory::{Memory, Moment};
use super::roles::Role;
use super::view::SeatView;
use crate::games::{Guide, Screen};

pub struct MafiaGuide {
    rounds: u32,
    memory: Memory,
    /// The day on which the person typed `pass`. They are not asked again on that day.
    passed: Option<u32>,
}

impl MafiaGuide {
    pub fn new(rounds: u32) -> Self {
        Self {
            rounds,
            memory: Memory::default(),
            passed: None,
        }
    }

    fn names(&self, players: impl Iterator<Item = usize>) -> String {
        players
            .map(|player| self.memory.players[player].name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn has_just_begun(&self) -> bool {
        (self.memory.day, self.memory.moment) == (0, Moment::Talk { round: 1 })
    }

    fn send_views(&self, block: &str, screen: &mut Screen) {
        if self.has_just_begun() {
            screen.view(&SeatView::phrases());
        }
        for announcement in &Announcement::read(block) {
            screen.view(&SeatView::Heard(announcement));
        }
        screen.view(&SeatView::town(&self.memory, self.rounds));
    }

    fn introduce(&self, screen: &mut Screen) {
        let memory = &self.memory;
        let seats = self.memory.players.len();
        let aim = match memory.role {
            Role::Mafia => {
                "Kill by night and blend in by day, until the mafia is half of the living."
            }
            Role::Cop => "Each night you learn one player's side. Get the mafia lynched.",
            Role::Doctor => "Each night you protect one player. Get the mafia lynched.",
            Role::Villager => "Listen, and vote to get the mafia lynched.",
        };
        let name = &memory.players[memory.own].name;
        let role = memory.role.title();
        screen.explain(format_args!(
            "You are {name}, {role}. {} of the {seats} players are mafia. {aim}",
            seats / 3
        ));
        screen.explain(format_args!(
            "You talk in numbered messages; add a name to address someone:\n{}",
            message_list()
        ));
    }

    fn ask(&self, screen: &mut Screen) {
        let memory = &self.memory;
        let living = self.names(memory.living());
        let Moment::Talk { round } = memory.moment else {
            screen.explain(format_args!(
                "Type one name ({living}), or press Enter for no one."
            ));
            return;
        };
        let mut tally = Vec::new();
        for player in memory.living() {
            let votes = memory.votes_for(player);
            if votes > 0 {
                tally.push(format!("{} {votes}", memory.players[player].name));
            }
        }
        if !tally.is_empty() {
            screen.explain(format_args!("Votes: {}.", tally.join(", ")));
        }
        let vote = if memory.day > 0 { "vote NAME, " } else { "" };
        let last = if round == self.rounds {
            ", the last"
        } else {
            ""
        };
        screen.explain(format_args!(
            "Day {}, round {round}{last}. Type {vote}say ID [NAME], Enter to listen, or pass to \
             end your day.",
            memory.day
        ));
    }
}

impl Guide for MafiaGuide {
    fn present(&mut self, lines: &str, _prompted: bool, screen: &mut Screen) -> Option<String> {
        let block = lines
            .lines()
            .filter_map(|line| self.memory.hear(line))
            .last()?;
        let memory = &self.memory;
        let is_asked = match memory.moment {
            Moment::Talk { .. } if self.passed == Some(memory.day) => false,
            Moment::Talk { round } => {
                let has_yet_to_vote = memory.day > 0 && memory.players[memory.own].vote.is_none();
                !block.is_empty() || (round == self.rounds && has_yet_to_vote)
            }
            Moment::Night => true,
            Moment::NotBegun | Moment::Verdict => false,
        };
        if is_asked || !block.is_empty() {
            self.send_views(&block, screen);
        }
        if !is_asked {
            screen.explain(block);
            return Some(String::new());
        }
        screen.game_lines(lines);
        screen.plain_lines(&block);
        if self.has_just_begun() {
            self.introduce(screen);
        }
        self.ask(screen);
        None
    }

    fn interpret(&mut self, typed: &str) -> Result<String, String> {
        if typed.eq_ignore_ascii_case("pass") && !self.claims(typed) {
            self.passed = Some(self.memory.day);
            return Ok(String::new());
        }
        Ok(typed.into())
    }

    /// Every living player hears the verdict, so all of them know when the day is over.
    fn objection_to_talk(&self) -> Option<&'static str> {
        matches!(self.memory.moment, Moment::Verdict | Moment::Night)
            .then_some("Mafia has no talk at night, so nobody heard that; wait for the day")
    }

    fn claims(&self, typed: &str) -> bool {
        let is_speech = typed
            .split_whitespace()
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("say"));
        is_speech || (self.memory.moment == Moment::Night && self.memory.find(typed).is_some())
    }
}

/// A line for each message that a player can say.
pub fn message_list() -> String {
    let line = |(id, text): (usize, &&str)| {
        let subject = if id < FIRST_WITH_SUBJECT { "" } else { "NAME" };
        format!("  say {id:<2} {subject:4}  {text}{subject}\n")
    };
    MESSAGES.iter().enumerate().map(line).collect()
}
