//! Runs the days and nights.
//!
//! Each lot is drawn from a stream of its own, so what happens in secret cannot shift anything that
//! is seen.

use matchline_protocol::{Name, VerbPhrase};
use serde::Serialize;
use serde_json::Value;

use super::answer::{Answer, Town};
use super::lines::{News, Wording};
use super::roles::{Cast, Role};
use super::terms::Terms;
use crate::games::{
    Audience, Fault, Mistake, Outcome, Output, Placing, Random, Referee, Verdict, View,
};

#[derive(Clone)]
pub struct Match {
    settings: Terms,
    seed: u64,
    names: Vec<Name>,
    roles: Vec<Role>,
    alive: Vec<bool>,
    forfeited: Vec<bool>,
    day: u32,
    phase: Phase,
    /// The living, in the order in which today's answers are applied.
    order: Vec<usize>,
    answers: Vec<Answer>,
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
enum Phase {
    NotBegun,
    Talk {
        round: u32,
    },
    Verdict,
    Night,
    /// The night's answers are in. Only now is it told: how long it took could show who was woken.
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
    /// What was narrated since the last frame, and whether it is secret.
    told: &'a [(String, bool)],
    votes: Vec<Option<usize>>,
}

impl Match {
    pub fn new(settings: Terms, players: &[Name], seed: u64) -> Self {
        let seats = players.len();
        Self {
            roles: settings
                .cast
                .clone()
                .unwrap_or_else(|| Cast::draw(seats, seed))
                .0,
            settings,
            seed,
            names: players.to_vec(),
            alive: vec![true; seats],
            forfeited: vec![false; seats],
            day: 0,
            phase: Phase::NotBegun,
            order: Vec::new(),
            answers: vec![Answer::Nothing; seats],
            votes: vec![None; seats],
            deaths: vec![None; seats],
        }
    }

    fn begin(&mut self, output: &mut Output) {
        let everyone = self.living_names(|_| true).join("\n");
        for seat in self.living() {
            output.tell(seat, &format!("{}\n{everyone}\n", self.names[seat]));
        }
        output.confide(|| self.epilogue());
        self.open_day(&[], output);
        for seat in self.living() {
            let allies =
                self.living_names(|other| other != seat && self.roles[other] == Role::Mafia);
            self.tell(seat, &News::Dealt(self.roles[seat], allies), output);
        }
        self.wake(|_| true, output);
    }

    fn open_day(&mut self, killed: &[usize], output: &mut Output) {
        self.phase = Phase::Talk { round: 1 };
        self.order = self.living().collect();
        Random::new(self.seed, &format!("order {}", self.day)).shuffle(&mut self.order);
        self.votes.fill(None);
        output.narrate(String::new);
        self.announce(&News::Day(self.day), output);
        for &seat in killed {
            self.announce(
                &News::Killed(self.name(seat), Some(self.roles[seat])),
                output,
            );
        }
    }

    fn talk(&mut self, round: u32, answers: &[Answer], output: &mut Output) {
        let mut talk = String::new();
        for &seat in &self.order {
            let speaker = self.names[seat].as_str();
            let name = |seat: usize| self.names[seat].as_str();
            let news = match answers[seat] {
                Answer::Nothing => continue,
                Answer::Say {
                    message,
                    subject,
                    recipient,
                } => News::Said {
                    speaker,
                    message,
                    subject: subject.map(name),
                    recipient: recipient.map(name),
                },
                Answer::Choose(target) => {
                    self.votes[seat] = target;
                    News::Voted {
                        voter: speaker,
                        target: target.map(name),
                    }
                }
            };
            talk += &news.text(self.settings.wording);
        }
        for line in talk.lines() {
            output.narrate(|| format!("  {line}"));
        }
        self.phase = if round < self.settings.rounds {
            Phase::Talk { round: round + 1 }
        } else {
            Phase::Verdict
        };
        if self.phase == Phase::Verdict {
            let lynched = self.elect(self.living().map(|seat| self.votes[seat]), "verdict");
            if let Some(seat) = lynched {
                self.kill(seat, "lynched", output);
            }
            self.announce(
                &News::Verdict(lynched.map(|seat| (self.name(seat), self.roles[seat]))),
                output,
            );
        }
        for seat in self.living() {
            output.lines(seat).push_str(&talk);
        }
        self.wake(|_| true, output);
    }

    fn open_night(&mut self, output: &mut Output) {
        self.phase = Phase::Night;
        for seat in self.living() {
            self.tell(seat, &News::Night(self.roles[seat]), output);
        }
        self.wake(|role| role != Role::Villager, output);
    }

    fn close_night(&mut self, answers: &[Answer], output: &mut Output) {
        let choice = |seat: usize| {
            if let Answer::Choose(target) = answers[seat] {
                target
            } else {
                None
            }
        };
        for seat in self.living() {
            let verb = match self.roles[seat] {
                Role::Mafia => "wants to kill",
                Role::Cop => "investigates",
                Role::Doctor => "protects",
                Role::Villager => continue,
            };
            output.confide(|| {
                format!(
                    "  {} {verb} {}",
                    self.name(seat),
                    choice(seat).map_or("no one", |seat| self.name(seat))
                )
            });
        }
        let target = self.elect(self.holders(Role::Mafia).map(choice), "victim");
        let victim = target.filter(|&target| {
            self.holders(Role::Doctor)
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
        self.open_day(victim.as_slice(), output);
        for (cop, suspect) in self
            .holders(Role::Cop)
            .filter_map(|cop| Some((cop, choice(cop)?)))
        {
            let is_mafia = self.roles[suspect] == Role::Mafia;
            self.tell(
                cop,
                &News::Investigated {
                    suspect: self.name(suspect),
                    is_mafia,
                },
                output,
            );
        }
        self.announce(&News::Alive(self.living_names(|_| true)), output);
        self.wake(|_| true, output);
    }

    /// The choice with most votes, with a tie drawn by lot.
    fn elect(&self, votes: impl Iterator<Item = Option<usize>>, lot: &str) -> Option<usize> {
        let mut votes: Vec<_> = votes.collect();
        votes.sort_unstable();
        let most = votes.chunk_by(PartialEq::eq).map(<[_]>::len).max()?;
        let tied: Vec<_> = votes
            .chunk_by(PartialEq::eq)
            .filter(|same| same.len() == most)
            .map(|same| same[0])
            .collect();
        Random::new(self.seed, &format!("{lot} {}", self.day)).pick(&tied)?
    }

    fn kill(&mut self, seat: usize, how: &'static str, output: &mut Output) {
        self.alive[seat] = false;
        self.deaths[seat] = Some(Death {
            day: self.day,
            at_night: self.phase == Phase::Dawn,
        });
        if !self.forfeited[seat] {
            output.eliminate(seat, how);
        }
    }

    fn winner(&self) -> Option<&'static str> {
        match self.holders(Role::Mafia).count() {
            0 => Some(Role::Villager.side()),
            mafia => (2 * mafia >= self.living().count()).then_some(Role::Mafia.side()),
        }
    }

    fn finish(&self, output: &mut Output) {
        let winner = self.winner();
        let result = |(role, &forfeited): (&Role, &bool)| match winner {
            None if !forfeited => Verdict::Draw,
            Some(side) if !forfeited && side == role.side() => Verdict::Win,
            _ => Verdict::Loss,
        };
        let results: Vec<_> = self.roles.iter().zip(&self.forfeited).map(result).collect();
        let not_losers = results
            .iter()
            .filter(|&&result| result != Verdict::Loss)
            .count();
        let placing = |(&result, role): (&Verdict, &Role)| Placing {
            side: Some(role.side().into()),
            role: Some(role.word().into()),
            ..Placing::new(
                result,
                if result == Verdict::Loss {
                    not_losers
                } else {
                    0
                },
            )
        };
        let mafia = self
            .names
            .iter()
            .zip(&self.roles)
            .filter(|(_, role)| **role == Role::Mafia);
        let mafia = mafia
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let (reason, text, banner) = match winner {
            Some(side) => (
                format!("{side}-win"),
                format!("the {side} wins"),
                format!("{} VICTORY", side.to_uppercase()),
            ),
            None => (
                "day-limit".into(),
                "the last day has passed".into(),
                "DRAW".into(),
            ),
        };
        output.narrate(|| format!("\n{banner}"));
        let placings = results.iter().zip(&self.roles).map(placing).collect();
        output.finish(Outcome {
            reason,
            text: format!("{text}; the mafia were {mafia}"),
            placings,
        });
    }

    fn name(&self, seat: usize) -> &str {
        self.names[seat].as_str()
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|&seat| self.alive[seat])
    }

    fn holders(&self, role: Role) -> impl Iterator<Item = usize> {
        self.living().filter(move |&seat| self.roles[seat] == role)
    }

    /// In byte order, which gives no role away.
    fn living_names(&self, include: impl Fn(usize) -> bool) -> Vec<&str> {
        let mut names: Vec<_> = self
            .living()
            .filter(|&seat| include(seat))
            .map(|seat| self.name(seat))
            .collect();
        names.sort_unstable();
        names
    }

    fn tell(&self, seat: usize, news: &News<'_>, output: &mut Output) {
        output
            .lines(seat)
            .push_str(&news.text(self.settings.wording));
    }

    fn announce(&self, news: &News<'_>, output: &mut Output) {
        let text = news.text(self.settings.wording);
        for line in text.lines() {
            output.narrate(|| line.into());
        }
        for seat in self.living() {
            output.lines(seat).push_str(&text);
        }
    }

    /// Ends the block of those who are woken, and asks them.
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
        let answers = std::mem::replace(&mut self.answers, vec![Answer::Nothing; self.names.len()]);
        match self.phase {
            Phase::NotBegun => self.begin(output),
            Phase::Talk { round } => self.talk(round, &answers, output),
            Phase::Verdict if self.winner().is_some() => self.finish(output),
            Phase::Verdict => self.open_night(output),
            Phase::Night => {
                self.phase = Phase::Dawn;
                self.answers = answers;
                output.narrate(|| format!("\nNight {}.", self.day));
            }
            Phase::Dawn => self.close_night(&answers, output),
        }
    }

    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        let town = Town {
            names: &self.names,
            alive: &self.alive,
        };
        let (answer, judged) = match self.phase {
            Phase::Talk { .. } => town.read_day(line, self.day > 0),
            Phase::Night => town.read_night(line, self.roles[seat] == Role::Cop),
            Phase::NotBegun | Phase::Verdict | Phase::Dawn => return Ok(()),
        };
        self.answers[seat] = answer;
        judged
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
        self.answers[seat] = Answer::Nothing;
        output.eliminate(seat, fault.word());
        // Who was being waited for, and when, can give a role away.
        output.confide(|| format!("  ({} {detail})", self.name(seat)));
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn when(&self) -> Option<String> {
        let day = self.day;
        Some(match self.phase {
            Phase::NotBegun => "before the first day".into(),
            Phase::Talk { round } => format!("in round {round} of day {day}"),
            Phase::Verdict => format!("after the verdict of day {day}"),
            Phase::Night | Phase::Dawn => format!("in night {day}"),
        })
    }

    fn scene(&self, audience: Audience) -> Value {
        let roles = audience
            .sees_secrets()
            .then(|| self.roles.iter().map(|role| role.word()).collect());
        serde_json::to_value(Scene { roles }).expect("a scene is plain data")
    }

    fn frame_count(&self, view: &View<'_>) -> usize {
        usize::from(view.told.iter().any(|(_, is_secret)| !is_secret))
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<String> {
        let phase = match self.phase {
            _ if view.output.is_over() => "over",
            Phase::NotBegun | Phase::Talk { .. } => "day",
            Phase::Verdict => "verdict",
            Phase::Night | Phase::Dawn => "night",
        };
        let is_told =
            |death: &Death| !death.at_night || self.settings.wording == Wording::Controller;
        let shown = self
            .deaths
            .iter()
            .zip(&self.roles)
            .map(|(death, role)| death.filter(is_told).map(|_| role.word()));
        let votes = self
            .votes
            .iter()
            .map(|vote| vote.filter(|_| matches!(phase, "day" | "verdict")));
        serde_json::to_string(&Frame {
            alive: &self.alive,
            day: self.day,
            phase,
            shown: shown.collect(),
            told: view.told,
            votes: votes.collect(),
        })
    }

    fn epilogue(&self) -> String {
        let line = |seat: usize| {
            let fate = |Death { day, at_night }| {
                format!(
                    ", {} {day}",
                    if at_night {
                        "killed in night"
                    } else {
                        "lynched on day"
                    }
                )
            };
            let death = self.deaths[seat].map(fate).unwrap_or_default();
            format!("{}: {}{death}", self.name(seat), self.roles[seat].word())
        };
        (0..self.names.len())
            .map(line)
            .collect::<Vec<_>>()
            .join("\n")
    }
}
