//! Tankode for a person: one typed order lasts for many ticks.

use serde_json::json;

use super::battle::BattleSettings;
use super::bot::StrongBot;
use super::lines::TankStatus;
use super::manoeuvre::{Manoeuvre, ORDERS, StopCondition, TypedOrder};
use super::tank::TankOrder;
use super::units::{CHARGE, DIRECTION, LIFE, SPEED, TURN, percent, turn_between};
use crate::games::{Guide, Random, Screen};

/// The first line, which the guide sends for the person.
const APPEARANCE: &str = "by-hand #42a5f5 #0d47a1 #bbdefb #80d8ff #ffffff #42a5f5";

pub struct TankodeGuide {
    settings: BattleSettings,
    /// The strong house bot, which steers and aims for the person.
    pilot: StrongBot,
    status: TankStatus,
    tick: u32,
    running: Option<RunningOrder>,
    last_typed: String,
    /// The life at the last prompt that the person saw.
    shown_life: i64,
}

/// A typed order that is being carried out.
struct RunningOrder {
    manoeuvre: Manoeuvre,
    ticks_left: u32,
    /// Whether an enemy was being tracked when the order began.
    had_contact: bool,
}

impl TankodeGuide {
    pub fn new(settings: BattleSettings) -> Self {
        Self {
            settings,
            pilot: StrongBot::new(Random::new(0, "pilot")),
            status: TankStatus::default(),
            tick: 0,
            running: None,
            last_typed: "chase".into(),
            shown_life: LIFE,
        }
    }

    fn is_done(&self, running: &RunningOrder) -> bool {
        if running.ticks_left == 0 {
            return true;
        }
        let tank = &self.pilot.gunner.tank;
        let has_contact = self.pilot.gunner.contact().is_some();
        match running.manoeuvre {
            Manoeuvre::Scan => has_contact,
            Manoeuvre::Drive { .. } | Manoeuvre::Chase => has_contact && !running.had_contact,
            Manoeuvre::StopFacing { heading } => {
                tank.speed == 0 && turn_between(tank.heading, heading).abs() < TURN / 1000
            }
            Manoeuvre::Raw { until, .. } => match until {
                StopCondition::OutOfTicks => false,
                StopCondition::EnemySeen => self.status.sighting.enemy.is_some(),
                StopCondition::WallSeen => self.status.sighting.wall.is_some(),
            },
            Manoeuvre::Attack | Manoeuvre::Fire => false,
        }
    }

    /// Carries out one tick of an order, and returns the line to send for it.
    fn carry_out(&mut self, mut running: RunningOrder) -> String {
        let gunner = &self.pilot.gunner;
        let heading = self.pilot.gunner.tank.heading;
        let without_firing = |speed, heading| TankOrder {
            shoot: 0,
            ..gunner.aim(gunner.drive(speed, heading))
        };
        let order = match running.manoeuvre {
            Manoeuvre::Chase => self.pilot.next_order(),
            Manoeuvre::Attack => gunner.aim(gunner.drive(0, heading)),
            Manoeuvre::Scan => without_firing(0, heading),
            Manoeuvre::Drive { speed, heading } => without_firing(speed, heading),
            Manoeuvre::StopFacing { heading } => without_firing(0, heading),
            Manoeuvre::Fire => TankOrder {
                shoot: CHARGE,
                ..TankOrder::NONE
            },
            Manoeuvre::Raw { ref line, .. } => line.parse().unwrap_or(TankOrder::NONE),
        };
        let has_fired = self.pilot.gunner.tank.apply_order(&order).is_some();
        running.ticks_left = match running.manoeuvre {
            Manoeuvre::Fire if has_fired => 0,
            _ => running.ticks_left - 1,
        };
        let line = match &running.manoeuvre {
            Manoeuvre::Raw { line, .. } => line.clone(),
            _ => order.to_string(),
        };
        self.running = Some(running);
        line
    }

    fn report(&mut self, has_crashed: bool, screen: &mut Screen) {
        let tank = &self.pilot.gunner.tank;
        let side = |angle: i64| match turn_between(tank.heading, angle) * 360 / TURN {
            -2..=2 => "straight ahead".into(),
            degrees if degrees > 0 => format!("{degrees} degrees left"),
            degrees => format!("{} degrees right", -degrees),
        };
        let lost = self.shown_life - tank.life;
        self.shown_life = tank.life;
        let bar = "#".repeat(((tank.life * 20 + LIFE - 1) / LIFE) as usize);
        screen.explain(format_args!(
            "Tick {} of {}  life [{bar:.<20}] {}{}  charge {}%  speed {}%  gun {}",
            self.tick,
            self.settings.ticks,
            percent(tank.life),
            if lost > 0 { " HIT!" } else { "" },
            tank.charge * 100 / CHARGE,
            tank.speed * 100 / SPEED,
            side(tank.turret_angle()),
        ));
        let contact = self.pilot.gunner.contact();
        let sight = if let Some(contact) = contact {
            format!("ENEMY {:.1} away, {}", contact.range, side(contact.bearing))
        } else if let Some(wall) = self.status.sighting.wall {
            let distance = wall as f64 / DIRECTION as f64;
            let bearing = side(tank.radar_angle());
            format!("No enemy; a wall {distance:.1} away, {bearing}")
        } else {
            "Nothing in sight".into()
        };
        let advice = if contact.is_some() {
            "attack or chase"
        } else if lost > 0 && !has_crashed {
            "you are being shot from cover: chase, or move"
        } else {
            "scan, chase or move"
        };
        let crash = if has_crashed { "CRASH! " } else { "" };
        screen.explain(format_args!(
            "{crash}{sight}. Your order ({advice}; Enter: {})?",
            self.last_typed
        ));
    }
}

impl Guide for TankodeGuide {
    fn present(&mut self, lines: &str, prompted: bool, screen: &mut Screen) -> Option<String> {
        if !prompted {
            screen.game_lines(lines);
            return None;
        }
        let Some(status) = TankStatus::read(lines) else {
            screen.explain(format_args!(
                "You command a tank, and the battle waits for you between orders:\n{ORDERS}"
            ));
            let idle = self.settings.idle;
            if idle > 0 {
                screen.explain(format_args!(
                    "If nobody is hurt for {idle} ticks, the battle ends, and most life wins."
                ));
            }
            return Some(APPEARANCE.into());
        };
        let has_crashed = status.speed == 0 && self.pilot.gunner.tank.speed.abs() > SPEED / 10;
        self.status = status;
        self.tick += 1;
        self.pilot.observe(&status, self.settings.charge);
        if let Some(running) = self.running.take()
            && !has_crashed
            && !self.is_done(&running)
        {
            return Some(self.carry_out(running));
        }
        screen.game_lines(lines);
        screen.view(&json!({
            "tick": self.tick,
            "ticks": self.settings.ticks,
            "speed": status.speed as f64 / SPEED as f64,
        }));
        self.report(has_crashed, screen);
        None
    }

    fn has_open_turns(&self) -> bool {
        true
    }

    fn interpret(&mut self, typed: &str) -> Result<String, String> {
        let typed = if typed.is_empty() {
            self.last_typed.clone()
        } else {
            typed.to_ascii_lowercase()
        };
        let order = TypedOrder::parse(&typed, self.pilot.gunner.tank.heading)?;
        self.last_typed = typed;
        Ok(self.carry_out(RunningOrder {
            manoeuvre: order.manoeuvre,
            ticks_left: order.most_ticks,
            had_contact: self.pilot.gunner.contact().is_some(),
        }))
    }
}
