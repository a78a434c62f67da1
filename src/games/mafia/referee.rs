//! Runs the days and nights.
//!
//! Each random draw has a stream of its own, so what happens in secret cannot change anything that
//! is public.

use matchline_protocol::{Name, VerbPhrase};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::intent::{Intent, Town};
use super::lines::{Announcement, Wording};
use super::roles::{Cast, Role, Side};
use super::scoring;
use super::settings::MafiaSettings;
use crate::games::{Audience, Fault, Mistake, Output, Random, Referee, StoryEntry, View};

#[derive(Clone)]
pub struct Match {
    settings: MafiaSettings,
    seed: u64,
    names: Vec<Name>,
    roles: Vec<Role>,
    alive: Vec<bool>,
    forfeited: Vec<bool>,
    day: u32,
    phase: MafiaPhase,
    /// The living, in the order in which today's answers are applied.
    order: Vec<usize>,
    intents: Vec<Intent>,
    votes: Vec<Option<usize>>,
    deaths: Vec<Option<Death>>,
}

#[derive(Clone, Copy)]
struct Death {
    day: u32,
    at_night: bool,
}

/// Which wake-up is being answered.
#[derive(Clone, Copy, PartialEq)]
enum MafiaPhase {
    NotBegun,
    Talk {
        round: u32,
    },
    Verdict,
    Night,
    /// All the night's answers are in. The night is narrated only now, because its duration could
    /// show who was woken.
    Dawn,
}

#[derive(Serialize)]
struct Scene {
    roles: Option<Vec<&'static str>>,
}

#[derive(Serialize)]
struct Frame<'a> {
    alive: &'a [bool],
    day: u32,
    phase: &'static str,
    /// The roles that the town has been told.
    shown: Vec<Option<&'static str>>,
    /// What was narrated since the last frame.
    told: &'a [StoryEntry],
    votes: Vec<Option<usize>>,
}

impl Match {
    pub fn new(settings: MafiaSettings, players: &[Name], seed: u64) -> Self {
        let seats = players.len();
        let Cast(roles) = match &settings.cast {
            Some(cast) => cast.clone(),
            None => Cast::draw(seats, seed),
        };
        Self {
            roles,
            settings,
            seed,
            names: players.to_vec(),
            alive: vec![true; seats],
            forfeited: vec![false; seats],
            day: 0,
            phase: MafiaPhase::NotBegun,
            order: Vec::new(),
            intents: vec![Intent::Nothing; seats],
            votes: vec![None; seats],
            deaths: vec![None; seats],
        }
    }

    fn begin(&mut self, output: &mut Output) {
        let everyone = self.living_names(|_| true).join("\n");
        for seat in self.living() {
            output.tell(seat, &format!("{}\n{everyone}\n", self.names[seat]));
        }
        output.narrate_secret(|| self.epilogue());
        self.open_day(None, output);
        for seat in self.living() {
            let allies =
                self.living_names(|other| other != seat && self.roles[other] == Role::Mafia);
            let role = self.roles[seat];
            self.tell(seat, &Announcement::Dealt { role, allies }, output);
        }
        self.wake(|_| true, output);
    }

    fn open_day(&mut self, victim: Option<usize>, output: &mut Output) {
        self.phase = MafiaPhase::Talk { round: 1 };
        self.order = self.living().collect();
        Random::new(self.seed, &format!("order {}", self.day)).shuffle(&mut self.order);
        self.votes.fill(None);
        output.narrate(String::new);
        self.announce(&Announcement::Day(self.day), output);
        if let Some(seat) = victim {
            let killed = Announcement::Killed {
                name: self.name(seat),
                role: Some(self.roles[seat]),
            };
            self.announce(&killed, output);
        }
    }

    fn talk(&mut self, round: u32, intents: &[Intent], output: &mut Output) {
        let mut talk = String::new();
        for &seat in &self.order {
            let speaker = self.names[seat].as_str();
            let name = |seat: usize| self.names[seat].as_str();
            let announcement = match intents[seat] {
                Intent::Nothing => continue,
                Intent::Say {
                    message,
                    subject,
                    recipient,
                } => Announcement::Said {
                    speaker,
                    message,
                    subject: subject.map(name),
                    recipient: recipient.map(name),
                },
                Intent::Choose(target) => {
                    self.votes[seat] = target;
                    Announcement::Voted {
                        voter: speaker,
                        target: target.map(name),
                    }
                }
            };
            talk += &announcement.text(self.settings.wording);
        }
        for line in talk.lines() {
            output.narrate(|| format!("  {line}"));
        }
        if round < self.settings.rounds {
            self.phase = MafiaPhase::Talk { round: round + 1 };
        } else {
            self.reach_verdict(output);
        }
        for seat in self.living() {
            output.lines(seat).push_str(&talk);
        }
        self.wake(|_| true, output);
    }

    fn reach_verdict(&mut self, output: &mut Output) {
        self.phase = MafiaPhase::Verdict;
        let votes = self.living().map(|seat| self.votes[seat]);
        let Some(seat) = self.most_voted(votes, "verdict") else {
            self.announce(&Announcement::NoLynch, output);
            return;
        };
        self.kill(seat, "lynched", output);
        let lynched = Announcement::Lynched {
            name: self.name(seat),
            role: self.roles[seat],
        };
        self.announce(&lynched, output);
    }

    fn open_night(&mut self, output: &mut Output) {
        self.phase = MafiaPhase::Night;
        for seat in self.living() {
            self.tell(seat, &Announcement::Night(self.roles[seat]), output);
        }
        self.wake(|role| role != Role::Villager, output);
    }

    fn close_night(&mut self, intents: &[Intent], output: &mut Output) {
        let choice = |seat: usize| match intents[seat] {
            Intent::Choose(target) => target,
            Intent::Nothing | Intent::Say { .. } => None,
        };
        for seat in self.living() {
            let verb = match self.roles[seat] {
                Role::Mafia => "wants to kill",
                Role::Cop => "investigates",
                Role::Doctor => "protects",
                Role::Villager => continue,
            };
            output.narrate_secret(|| {
                let target = choice(seat).map_or("no one", |target| self.name(target));
                format!("  {} {verb} {target}", self.name(seat))
            });
        }
        let target = self.most_voted(self.living_with_role(Role::Mafia).map(choice), "victim");
        let victim = target.filter(|&target| {
            self.living_with_role(Role::Doctor)
                .all(|doctor| choice(doctor) != Some(target))
        });
        if let Some(seat) = victim {
            self.kill(seat, "killed", output);
        }
        self.day += 1;
        if self.winner().is_some() || self.day == self.settings.days {
            if let Some(seat) = victim {
                output.narrate(|| format!("{} was killed.", self.name(seat)));
            }
            self.finish(output);
            return;
        }
        self.open_day(victim, output);
        for cop in self.living_with_role(Role::Cop) {
            if let Some(suspect) = choice(cop) {
                let result = Announcement::Investigated {
                    suspect: self.name(suspect),
                    is_mafia: self.roles[suspect] == Role::Mafia,
                };
                self.tell(cop, &result, output);
            }
        }
        self.announce(&Announcement::Alive(self.living_names(|_| true)), output);
        self.wake(|_| true, output);
    }

    /// The choice with the most votes. A tie is broken by the day's random stream for `purpose`.
    fn most_voted(
        &self,
        votes: impl Iterator<Item = Option<usize>>,
        purpose: &str,
    ) -> Option<usize> {
        let mut votes: Vec<_> = votes.collect();
        votes.sort_unstable();
        let most = votes.chunk_by(PartialEq::eq).map(<[_]>::len).max()?;
        let tied: Vec<_> = votes
            .chunk_by(PartialEq::eq)
            .filter(|same| same.len() == most)
            .map(|same| same[0])
            .collect();
        Random::new(self.seed, &format!("{purpose} {}", self.day)).pick(&tied)?
    }

    fn kill(&mut self, seat: usize, how: &'static str, output: &mut Output) {
        self.alive[seat] = false;
        self.deaths[seat] = Some(Death {
            day: self.day,
            at_night: self.phase == MafiaPhase::Dawn,
        });
        if !self.forfeited[seat] {
            output.eliminate(seat, how);
        }
    }

    fn winner(&self) -> Option<Side> {
        match self.living_with_role(Role::Mafia).count() {
            0 => Some(Side::Village),
            mafia if 2 * mafia >= self.living().count() => Some(Side::Mafia),
            _ => None,
        }
    }

    fn finish(&self, output: &mut Output) {
        let winner = self.winner();
        output.narrate(|| match winner {
            Some(side) => format!("\n{} VICTORY", side.word().to_uppercase()),
            None => "\nDRAW".into(),
        });
        let outcome = scoring::outcome(winner, &self.names, &self.roles, &self.forfeited);
        output.finish(outcome);
    }

    fn name(&self, seat: usize) -> &str {
        self.names[seat].as_str()
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&seat| self.alive[seat])
    }

    fn living_with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        self.living().filter(move |&seat| self.roles[seat] == role)
    }

    /// The names are sorted by their bytes, so that their order reveals no role.
    fn living_names(&self, include: impl Fn(usize) -> bool) -> Vec<&str> {
        let mut names: Vec<_> = self
            .living()
            .filter(|&seat| include(seat))
            .map(|seat| self.name(seat))
            .collect();
        names.sort_unstable();
        names
    }

    fn tell(&self, seat: usize, announcement: &Announcement<'_>, output: &mut Output) {
        output
            .lines(seat)
            .push_str(&announcement.text(self.settings.wording));
    }

    fn announce(&self, announcement: &Announcement<'_>, output: &mut Output) {
        let text = announcement.text(self.settings.wording);
        for line in text.lines() {
            output.narrate(|| line.into());
        }
        for seat in self.living() {
            output.lines(seat).push_str(&text);
        }
    }

    /// Prompts the living seats whose role is woken. A blank line ends each one's block.
    fn wake(&self, is_woken: impl Fn(Role) -> bool, output: &mut Output) {
        for seat in self.living().filter(|&seat| is_woken(self.roles[seat])) {
            if self.forfeited[seat] {
                output.lines(seat).clear();
            } else {
                output.tell(seat, "");
                output.ask(seat);
            }
        }
    }
}

impl Referee for Match {
    fn advance(&mut self, output: &mut Output) {
        let intents = std::mem::replace(&mut self.intents, vec![Intent::Nothing; self.names.len()]);
        match self.phase {
            MafiaPhase::NotBegun => self.begin(output),
            MafiaPhase::Talk { round } => self.talk(round, &intents, output),
            MafiaPhase::Verdict if self.winner().is_some() => self.finish(output),
            MafiaPhase::Verdict => self.open_night(output),
            MafiaPhase::Night => {
                self.phase = MafiaPhase::Dawn;
                self.intents = intents;
                output.narrate(|| format!("\nNight {}.", self.day));
            }
            MafiaPhase::Dawn => self.close_night(&intents, output),
        }
    }

    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        let town = Town {
            names: &self.names,
            alive: &self.alive,
        };
        let parsed = match self.phase {
            MafiaPhase::Talk { .. } => town.read_day(line, self.day > 0),
            MafiaPhase::Night => town.read_night(line, self.roles[seat] == Role::Cop),
            MafiaPhase::NotBegun | MafiaPhase::Verdict | MafiaPhase::Dawn => return Ok(()),
        };
        self.intents[seat] = parsed.intent;
        match parsed.slip {
            Some(slip) => Err(slip),
            None => Ok(()),
        }
    }

    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        _line: &str,
        output: &mut Output,
    ) {
        self.forfeited[seat] = true;
        self.intents[seat] = Intent::Nothing;
        output.eliminate(seat, fault.word());
        // A fault shows that the seat was awake at this moment, which can reveal its role.
        output.narrate_secret(|| format!("  ({} {detail})", self.name(seat)));
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn when(&self) -> Option<String> {
        let day = self.day;
        Some(match self.phase {
            MafiaPhase::NotBegun => "before the first day".into(),
            MafiaPhase::Talk { round } => format!("in round {round} of day {day}"),
            MafiaPhase::Verdict => format!("after the verdict of day {day}"),
            MafiaPhase::Night | MafiaPhase::Dawn => format!("in night {day}"),
        })
    }

    fn scene(&self, audience: Audience) -> Value {
        let roles = audience
            .sees_secrets()
            .then(|| self.roles.iter().map(|role| role.word()).collect());
        serde_json::to_value(Scene { roles }).expect("a scene is plain data")
    }

    fn frame_count(&self, view: &View<'_>) -> usize {
        let has_public_entry = view.told.iter().any(|entry| !entry.is_secret);
        usize::from(has_public_entry)
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<Box<RawValue>> {
        let phase = match self.phase {
            _ if view.output.is_over() => "over",
            MafiaPhase::NotBegun | MafiaPhase::Talk { .. } => "day",
            MafiaPhase::Verdict => "verdict",
            MafiaPhase::Night | MafiaPhase::Dawn => "night",
        };
        let is_told =
            |death: &Death| !death.at_night || self.settings.wording == Wording::Controller;
        let shown = self
            .deaths
            .iter()
            .zip(&self.roles)
            .map(|(death, role)| death.filter(is_told).map(|_| role.word()));
        let shows_votes = matches!(phase, "day" | "verdict");
        let votes = if shows_votes {
            self.votes.clone()
        } else {
            vec![None; self.votes.len()]
        };
        to_raw_value(&Frame {
            alive: &self.alive,
            day: self.day,
            phase,
            shown: shown.collect(),
            told: view.told,
            votes,
        })
    }

    fn epilogue(&self) -> String {
        let line = |seat: usize| {
            let death = match self.deaths[seat] {
                Some(death) if death.at_night => format!(", killed in night {}", death.day),
                Some(death) => format!(", lynched on day {}", death.day),
                None => String::new(),
            };
            format!("{}: {}{death}", self.name(seat), self.roles[seat].word())
        };
        let lines: Vec<_> = (0..self.names.len()).map(line).collect();
        lines.join("\n")
    }
}
