//! Runs a battle: prompts all tanks at once, and ranks them at the end.

use matchline_protocol::{Name, VerbPhrase};
use serde_json::Value;

use super::battle::{Battle, Ending};
use super::identity::Identity;
use super::lines::{Status, StatusWriter};
use super::tank::Order;
use super::units::{LIFE, TICKS_PER_SECOND};
use super::{packing, picture};
use crate::games::{Audience, Fault, FramePacker, Mistake, Outcome, Output, Referee, View};

#[derive(Clone)]
pub struct Match {
    battle: Battle,
    players: Vec<Player>,
    orders: Vec<Order>,
    has_greeted: bool,
    /// The seats whose fault came before their answer to its tick.
    silent: Vec<usize>,
}

#[derive(Clone)]
struct Player {
    name: Name,
    identity: Option<Identity>,
    fault: Option<Fault>,
    /// Its life when the story last mentioned it.
    told_life: i64,
    answered_tick: Option<u32>,
    statuses: StatusWriter,
}

impl Match {
    pub fn new(players: &[Name], battle: Battle) -> Self {
        let player = |name: &Name| Player {
            name: name.clone(),
            identity: None,
            fault: None,
            told_life: LIFE,
            answered_tick: None,
            statuses: StatusWriter::default(),
        };
        Self {
            battle,
            players: players.iter().map(player).collect(),
            orders: vec![Order::NONE; players.len()],
            has_greeted: false,
            silent: Vec::new(),
        }
    }

    fn narrate(&self, seat: usize, output: &mut Output, what: impl FnOnce() -> String) {
        let tick = self.battle.tick;
        let name = &self.players[seat].name;
        output.narrate(|| {
            format!(
                "{:6.2} s  tick {tick:<5}  {name} {}",
                f64::from(tick) / f64::from(TICKS_PER_SECOND),
                what()
            )
        });
    }

    fn report_damage(&mut self, output: &mut Output) {
        for (seat, tank) in self.battle.tanks.iter().enumerate() {
            if tank.fell == Some(self.battle.tick) {
                Status::default().write(output.lines(seat));
                output.eliminate(
                    seat,
                    self.players[seat].fault.map_or("destroyed", Fault::word),
                );
                self.narrate(seat, output, || "is destroyed".into());
            } else if tank.fell.is_none() && self.players[seat].told_life - tank.life >= LIFE / 20 {
                self.players[seat].told_life = tank.life;
                self.narrate(seat, output, || {
                    format!("is down to {} life", percent(tank.life))
                });
            }
        }
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.players.len()).filter(|&seat| self.battle.tanks[seat].fell.is_none())
    }

    fn finish(&self, ending: Ending, output: &mut Output) {
        for seat in self.living() {
            output.tell(seat, "");
        }
        let tanks = &self.battle.tanks;
        let tick = self.battle.tick;
        let scores: Vec<_> = tanks
            .iter()
            .map(|tank| (tank.fell.unwrap_or(u32::MAX), tank.life))
            .collect();
        let best = self
            .players
            .iter()
            .zip(&scores)
            .filter(|(_, score)| Some(*score) == scores.iter().max());
        let best: Vec<_> = best.map(|(player, _)| player.name.as_str()).collect();
        let (reason, cause, merit) = match ending {
            Ending::LastStanding => (
                "last-standing",
                "the battle is decided",
                "is the last one standing",
            ),
            Ending::TickLimit => ("tick-limit", "time is up", "has the most life"),
            Ending::IdleLimit => (
                "idle-limit",
                "nobody has been hurt for too long",
                "has the most life",
            ),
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
        if !self.has_greeted {
            self.has_greeted = true;
            for seat in self.living() {
                output.ask(seat);
            }
            return;
        }
        let mut ending = if self.battle.tick > 0 {
            self.battle.end_tick(&self.orders)
        } else {
            None
        };
        if ending.is_none() {
            ending = self.battle.begin_tick();
            self.report_damage(output);
        }
        if let Some(ending) = ending {
            self.finish(ending, output);
            return;
        }
        for (seat, player) in self.players.iter_mut().enumerate() {
            if self.battle.tanks[seat].fell.is_none() {
                player
                    .statuses
                    .write(self.battle.status(seat), output.lines(seat));
                output.ask(seat);
            }
        }
    }

    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        self.players[seat].answered_tick = Some(self.battle.tick);
        if self.battle.tick == 0 {
            self.players[seat].identity = Some(line.parse().map_err(Mistake::unreadable)?);
        } else {
            self.orders[seat] = line.parse().map_err(Mistake::unreadable)?;
        }
        Ok(())
    }

    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        _line: &str,
        output: &mut Output,
    ) {
        self.players[seat].fault = Some(fault);
        if self.players[seat].answered_tick != Some(self.battle.tick) {
            self.silent.push(seat);
        }
        self.orders[seat] = Order::NONE;
        self.battle.tanks[seat].life = 0;
        self.narrate(seat, output, || detail.to_string());
        let news = format!(
            "{} {detail}, and that tank is destroyed.",
            self.players[seat].name
        );
        for other in self
            .living()
            .filter(|&other| self.players[other].fault.is_none())
        {
            output.hint(other, &news);
        }
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn when(&self) -> Option<String> {
        Some(match self.battle.tick {
            0 => "at the first line".into(),
            tick => format!("at tick {tick}"),
        })
    }

    fn has_public_exits(&self) -> bool {
        true
    }

    fn scene(&self, _audience: Audience) -> Value {
        let scene = picture::scene(
            &self.battle,
            self.players.iter().map(|player| player.identity.as_ref()),
        );
        serde_json::to_value(scene).expect("a scene is plain data")
    }

    fn frame_count(&self, _view: &View<'_>) -> usize {
        usize::from(self.battle.tick > 0)
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<String> {
        serde_json::to_string(&picture::frame(&self.battle, view, &self.silent))
    }

    fn frame_packer(&self) -> Option<FramePacker> {
        Some(packing::pack)
    }

    fn epilogue(&self) -> String {
        let line = |(player, tank): (&Player, &super::tank::Tank)| {
            let fate = match tank.fell {
                Some(tick) => format!("fell at tick {tick}"),
                None => format!("{} life left", percent(tank.life)),
            };
            match &player.identity {
                Some(Identity { label, .. }) if label != player.name.as_str() => {
                    format!("{} ({label}): {fate}", player.name)
                }
                _ => format!("{}: {fate}", player.name),
            }
        };
        self.players
            .iter()
            .zip(&self.battle.tanks)
            .map(line)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// Rounded up, so that a living tank never shows 0%.
pub fn percent(life: i64) -> String {
    format!("{}%", (life * 100 + LIFE - 1) / LIFE)
}
