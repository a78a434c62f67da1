//! Runs a battle: prompts all tanks at once, and ranks them at the end.

use matchline_protocol::{Name, VerbPhrase};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::appearance::Appearance;
use super::battle::{Battle, BattleEnd};
use super::lines::{StatusWriter, TankStatus};
use super::tank::{Tank, TankOrder};
use super::units::{LIFE, TICKS_PER_SECOND, percent};
use super::{packing, picture};
use crate::games::{Audience, Fault, FramePacker, Mistake, Outcome, Output, Referee, View};

#[derive(Clone)]
pub struct Match {
    battle: Battle,
    players: Vec<TankSeat>,
    orders: Vec<TankOrder>,
    has_greeted: bool,
    /// The seats that had a fault before they had answered that tick.
    silent: Vec<usize>,
}

#[derive(Clone)]
struct TankSeat {
    name: Name,
    appearance: Option<Appearance>,
    fault: Option<Fault>,
    /// The tank's life when the story last mentioned it.
    narrated_life: i64,
    answered_tick: Option<u32>,
    statuses: StatusWriter,
}

impl Match {
    pub fn new(players: &[Name], battle: Battle) -> Self {
        let player = |name: &Name| TankSeat {
            name: name.clone(),
            appearance: None,
            fault: None,
            narrated_life: LIFE,
            answered_tick: None,
            statuses: StatusWriter::default(),
        };
        Self {
            battle,
            players: players.iter().map(player).collect(),
            orders: vec![TankOrder::NONE; players.len()],
            has_greeted: false,
            silent: Vec::new(),
        }
    }

    fn narrate(&self, seat: usize, output: &mut Output, what: impl FnOnce() -> String) {
        let tick = self.battle.tick;
        let name = &self.players[seat].name;
        output.narrate(|| {
            let seconds = f64::from(tick) / f64::from(TICKS_PER_SECOND);
            format!("{seconds:6.2} s  tick {tick:<5}  {name} {}", what())
        });
    }

    fn report_damage(&mut self, output: &mut Output) {
        for (seat, tank) in self.battle.tanks.iter().enumerate() {
            if tank.destroyed_at == Some(self.battle.tick) {
                TankStatus::default().write(output.lines(seat));
                let reason = self.players[seat].fault.map_or("destroyed", Fault::word);
                output.eliminate(seat, reason);
                self.narrate(seat, output, || "is destroyed".into());
            } else if tank.is_alive() && self.players[seat].narrated_life - tank.life >= LIFE / 20 {
                self.players[seat].narrated_life = tank.life;
                self.narrate(seat, output, || {
                    format!("is down to {} life", percent(tank.life))
                });
            }
        }
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.players.len()).filter(|&seat| self.battle.tanks[seat].is_alive())
    }

    fn finish(&self, ending: BattleEnd, output: &mut Output) {
        for seat in self.living() {
            output.tell(seat, "");
        }
        let tanks = &self.battle.tanks;
        let tick = self.battle.tick;
        // Tanks rank by how long they lasted, and then by their life.
        let scores: Vec<_> = tanks
            .iter()
            .map(|tank| (tank.destroyed_at.unwrap_or(u32::MAX), tank.life))
            .collect();
        let best_score = scores.iter().max();
        let best: Vec<_> = self
            .players
            .iter()
            .zip(&scores)
            .filter(|(_, score)| Some(*score) == best_score)
            .map(|(player, _)| player.name.as_str())
            .collect();
        let (reason, cause) = match ending {
            BattleEnd::LastStanding => ("last-standing", "the battle is decided"),
            BattleEnd::TickLimit => ("tick-limit", "time is up"),
            BattleEnd::IdleLimit => ("idle-limit", "nobody has been hurt for too long"),
        };
        let merit = match ending {
            BattleEnd::LastStanding => "is the last one standing",
            BattleEnd::TickLimit | BattleEnd::IdleLimit => "has the most life",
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
            if self.battle.tanks[seat].is_alive() {
                let status = self.battle.status(seat);
                player.statuses.write(status, output.lines(seat));
                output.ask(seat);
            }
        }
    }

    fn reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        self.players[seat].answered_tick = Some(self.battle.tick);
        if self.battle.tick == 0 {
            self.players[seat].appearance = Some(line.parse().map_err(Mistake::unreadable)?);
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
        self.orders[seat] = TankOrder::NONE;
        self.battle.tanks[seat].life = 0;
        self.narrate(seat, output, || detail.to_string());
        let name = &self.players[seat].name;
        let hint = format!("{name} {detail}, and that tank is destroyed.");
        for other in self.living() {
            if self.players[other].fault.is_none() {
                output.hint(other, &hint);
            }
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
        let appearances = self.players.iter().map(|player| player.appearance.as_ref());
        let scene = picture::scene(&self.battle, appearances);
        serde_json::to_value(scene).expect("a scene is plain data")
    }

    fn frame_count(&self, _view: &View<'_>) -> usize {
        usize::from(self.battle.tick > 0)
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<Box<RawValue>> {
        to_raw_value(&picture::frame(&self.battle, view, &self.silent))
    }

    fn frame_packer(&self) -> Option<FramePacker> {
        Some(packing::pack)
    }

    fn epilogue(&self) -> String {
        let line = |(player, tank): (&TankSeat, &Tank)| {
            let fate = match tank.destroyed_at {
                Some(tick) => format!("fell at tick {tick}"),
                None => format!("{} life left", percent(tank.life)),
            };
            match &player.appearance {
                Some(Appearance { label, .. }) if label != player.name.as_str() => {
                    format!("{} ({label}): {fate}", player.name)
                }
                _ => format!("{}: {fate}", player.name),
            }
        };
        let players_and_tanks = self.players.iter().zip(&self.battle.tanks);
        let lines: Vec<_> = players_and_tanks.map(line).collect();
        lines.join("\n")
    }
}
