//! Runs a battle: prompts all tanks at once, and ranks them at the end.

use matchline_protocol::Name;
use serde_json::Value;

use super::battle::{Battle, Ending};
use super::identity::Identity;
use super::lines::Status;
use super::picture;
use super::tank::Order;
use super::units::{LIFE, TICKS_PER_SECOND};
use crate::games::{Fault, Mistake, Outcome, Output, Referee, View};

pub struct Match {
    battle: Battle,
    crews: Vec<Crew>,
    orders: Vec<Order>,
    has_greeted: bool,
}

struct Crew {
    name: Name,
    identity: Option<Identity>,
    fault: Option<Fault>,
    /// Its life when the story last mentioned it.
    told_life: i64,
}

impl Match {
    pub fn new(players: &[Name], battle: Battle) -> Self {
        let crew = |name: &Name| Crew { name: name.clone(), identity: None, fault: None, told_life: LIFE };
        Self {
            battle,
            crews: players.iter().map(crew).collect(),
            orders: vec![Order::NONE; players.len()],
            has_greeted: false,
        }
    }

    fn narrate(&self, seat: usize, output: &mut Output, what: impl FnOnce() -> String) {
        let (tick, name) = (self.battle.tick, &self.crews[seat].name);
        output.narrate(|| {
            format!("{:6.2} s  tick {tick:<5}  {name} {}", f64::from(tick) / f64::from(TICKS_PER_SECOND), what())
        });
    }

    fn report_damage(&mut self, output: &mut Output) {
        for (seat, tank) in self.battle.tanks.iter().enumerate() {
            if tank.fell == Some(self.battle.tick) {
                Status::default().write(output.lines(seat));
                output.eliminate(seat, self.crews[seat].fault.map_or("destroyed", Fault::word));
                self.narrate(seat, output, || "is destroyed".into());
            } else if tank.fell.is_none() && self.crews[seat].told_life - tank.life >= LIFE / 20 {
                self.crews[seat].told_life = tank.life;
                self.narrate(seat, output, || format!("is down to {} life", percent(tank.life)));
            }
        }
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.crews.len()).filter(|&seat| self.battle.tanks[seat].fell.is_none())
    }

    fn finish(&self, ending: Ending, output: &mut Output) {
        self.living().for_each(|seat| output.tell(seat, ""));
        let (tanks, tick) = (&self.battle.tanks, self.battle.tick);
        let scores: Vec<_> = tanks.iter().map(|tank| (tank.fell.unwrap_or(u32::MAX), tank.life)).collect();
        let best = self.crews.iter().zip(&scores).filter(|(_, score)| Some(*score) == scores.iter().max());
        let best: Vec<_> = best.map(|(crew, _)| crew.name.as_str()).collect();
        let (reason, cause, merit) = match ending {
            Ending::LastStanding => ("last-standing", "the battle is decided", "is the last one standing"),
            Ending::TickLimit => ("tick-limit", "time is up", "has the most life"),
            Ending::IdleLimit => ("idle-limit", "nobody has been hurt for too long", "has the most life"),
        };
        let text = match best[..] {
            [winner] => format!("{cause} at tick {tick}: {winner} {merit}"),
            _ => format!("{cause} at tick {tick}: {} draw", best.join(" and ")),
        };
        output.narrate(|| format!("\n{}\n{text}", self.epilogue()));
        output.finish(Outcome::ranked(reason, text, &scores));
    }
}

impl Referee for Match {
    fn advance(&mut self, output: &mut Output) {
        if !std::mem::replace(&mut self.has_greeted, true) {
            return self.living().for_each(|seat| output.ask(seat));
        }
        let mut ending = (self.battle.tick > 0).then(|| self.battle.end_tick(&self.orders)).flatten();
        if ending.is_none() {
            ending = self.battle.begin_tick();
            self.report_damage(output);
        }
        if let Some(ending) = ending {
            return self.finish(ending, output);
        }
        for seat in self.living() {
            self.battle.status(seat).write(output.lines(seat));
            output.ask(seat);
        }
    }

    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        match self.battle.tick {
            0 => self.crews[seat].identity = Some(line.parse().map_err(Mistake::unreadable)?),
            _ => self.orders[seat] = line.parse().map_err(Mistake::unreadable)?,
        }
        Ok(())
    }

    fn forfeit(&mut self, seat: usize, fault: Fault, detail: &str, _line: &str, output: &mut Output) {
        (self.crews[seat].fault, self.orders[seat], self.battle.tanks[seat].life) = (Some(fault), Order::NONE, 0);
        self.narrate(seat, output, || detail.into());
    }

    fn scene(&self, _with_secrets: bool) -> Value {
        picture::scene(&self.battle, self.crews.iter().map(|crew| crew.identity.as_ref()))
    }

    fn has_frame(&self, _view: &View<'_>) -> bool {
        self.battle.tick > 0
    }

    fn frame(&self, view: &View<'_>) -> Value {
        picture::frame(&self.battle, view.replies)
    }

    fn epilogue(&self) -> String {
        let line = |(crew, tank): (&Crew, &super::tank::Tank)| {
            let label =
                crew.identity.as_ref().map(|identity| &identity.label).filter(|&label| label != crew.name.as_str());
            let fate =
                tank.fell.map_or(format!("{} life left", percent(tank.life)), |tick| format!("fell at tick {tick}"));
            format!("{}{}: {fate}", crew.name, label.map_or(String::new(), |label| format!(" ({label})")))
        };
        self.crews.iter().zip(&self.battle.tanks).map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Rounded up, so that a living tank never shows 0%.
pub fn percent(life: i64) -> String {
    format!("{}%", (life * 100 + LIFE - 1) / LIFE)
}
