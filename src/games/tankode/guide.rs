//! Tankode for a person at a terminal: one typed order lasts for many ticks.

use super::battle::Limits;
use super::bot::Hunter;
use super::lines::Status;
use super::referee::percent;
use super::tank::Order;
use super::units::{CHARGE, DIRECTION, LIFE, SPEED, TURN, turn_between};
use crate::games::{Guide, Random, Screen};

pub const ORDERS: &str = "  scan             sweep the radar until it finds an enemy
  attack [TICKS]   stand, keep the gun on the enemy, and fire whenever charged
  chase [TICKS]    the same while driving at the enemy, or exploring until there is one
  forward [TICKS], back [TICKS], stop, left [DEGREES], right [DEGREES], wait [TICKS]
  fire             one full shot, wherever the gun points
  ACCEL BODY TURRET RADAR SHOOT [for TICKS | until enemy | until wall]   a bot's order, such as 1 \
                          0 0 1/2 0 for 60
  Enter repeats the last order. The radar keeps watch while you drive, and a crash or a new \
                          sighting ends the order.";

const IDENTITY: &str = "by-hand #42a5f5 #0d47a1 #bbdefb #80d8ff #ffffff #42a5f5";
/// How long an order that waits for something lasts if that never comes.
const LONGEST: u32 = 600;

pub struct TankodeGuide {
    limits: Limits,
    pilot: Hunter,
    status: Status,
    tick: u32,
    plan: Option<Plan>,
    last_typed: String,
    /// The life at the last prompt that the person saw.
    shown_life: i64,
}

struct Plan {
    action: Action,
    ticks_left: u32,
    /// Whether an enemy was being tracked when it began.
    had_contact: bool,
}

enum Action {
    Scan,
    Attack,
    Chase,
    Drive {
        speed: i64,
        heading: i64,
    },
    /// Ends when the tank stands still and faces this way.
    Settle {
        heading: i64,
    },
    Fire,
    Raw {
        line: String,
        until: fn(&Status) -> bool,
    },
}

impl TankodeGuide {
    pub fn new(limits: Limits) -> Self {
        let status = Status::default();
        Self {
            limits,
            pilot: Hunter::new(Random::new(0, "pilot")),
            status,
            tick: 0,
            plan: None,
            last_typed: "chase".into(),
            shown_life: LIFE,
        }
    }

    fn read(&self, typed: &str) -> Result<(Action, u32), String> {
        let heading = self.pilot.gunner.tank.heading;
        let words = typed.split_whitespace().collect::<Vec<_>>();
        let count = |rest: &[&str], default: u32| match rest {
            [] => Ok(default),
            [number] => number
                .parse()
                .ok()
                .filter(|&count| count > 0)
                .ok_or("the amount must be a whole number above 0"),
            _ => Err("an order takes one amount at most"),
        };
        let turn = |rest, sign: i64| match count(rest, 45)? {
            degrees @ ..=180 => Ok(heading + sign * (i64::from(degrees) * (TURN / 360) - 1)),
            _ => Err("turn by 180 degrees at most"),
        };
        let raw = |until: fn(&Status) -> bool| {
            let line = words[..words.len().min(5)].join(" ");
            line.parse::<Order>()
                .map(|_| Action::Raw { line, until })
                .map_err(|why| why.to_string())
        };
        Ok(match words[..] {
            ["scan"] => (Action::Scan, 180),
            ["attack", ref rest @ ..] => (Action::Attack, count(rest, 240)?),
            ["chase", ref rest @ ..] => (Action::Chase, count(rest, 240)?),
            ["forward", ref rest @ ..] => (
                Action::Drive {
                    speed: SPEED,
                    heading,
                },
                count(rest, 120)?,
            ),
            ["back", ref rest @ ..] => (
                Action::Drive {
                    speed: -SPEED,
                    heading,
                },
                count(rest, 120)?,
            ),
            ["wait", ref rest @ ..] => (Action::Drive { speed: 0, heading }, count(rest, 240)?),
            ["stop"] => (Action::Settle { heading }, LONGEST),
            ["left", ref rest @ ..] => (
                Action::Settle {
                    heading: turn(rest, 1)?,
                },
                LONGEST,
            ),
            ["right", ref rest @ ..] => (
                Action::Settle {
                    heading: turn(rest, -1)?,
                },
                LONGEST,
            ),
            ["fire"] => (Action::Fire, LONGEST),
            [_, _, _, _, _] => (raw(|_| false)?, 1),
            [_, _, _, _, _, "for", ticks] => (raw(|_| false)?, count(&[ticks], 1)?),
            [_, _, _, _, _, "until", "enemy"] => {
                (raw(|status| status.sighting.enemy.is_some())?, LONGEST)
            }
            [_, _, _, _, _, "until", "wall"] => {
                (raw(|status| status.sighting.wall.is_some())?, LONGEST)
            }
            _ => return Err(format!("it is none of these orders:\n{ORDERS}\n")),
        })
    }

    fn is_done(&self, plan: &Plan, has_crashed: bool) -> bool {
        let tank = &self.pilot.gunner.tank;
        let has_contact = self.pilot.gunner.contact().is_some();
        plan.ticks_left == 0
            || has_crashed
            || match plan.action {
                Action::Scan => has_contact,
                Action::Drive { .. } | Action::Chase => has_contact && !plan.had_contact,
                Action::Settle { heading } => {
                    tank.speed == 0 && turn_between(tank.heading, heading).abs() < TURN / 1000
                }
                Action::Raw { until, .. } => until(&self.status),
                Action::Attack | Action::Fire => false,
            }
    }

    /// This tick's line under the plan.
    fn carry_out(&mut self, mut plan: Plan) -> String {
        let gunner = &self.pilot.gunner;
        let heading = self.pilot.gunner.tank.heading;
        let watching = |speed, heading| Order {
            shoot: 0,
            ..gunner.aim(gunner.drive(speed, heading))
        };
        let order = match plan.action {
            Action::Chase => self.pilot.hunt(),
            Action::Attack => gunner.aim(gunner.drive(0, heading)),
            Action::Scan => watching(0, heading),
            Action::Drive { speed, heading } => watching(speed, heading),
            Action::Settle { heading } => watching(0, heading),
            Action::Fire => Order {
                shoot: CHARGE,
                ..Order::NONE
            },
            Action::Raw { ref line, .. } => line.parse().unwrap_or(Order::NONE),
        };
        let has_fired = self.pilot.gunner.tank.obey(&order).is_some();
        plan.ticks_left = if has_fired && matches!(plan.action, Action::Fire) {
            0
        } else {
            plan.ticks_left - 1
        };
        let line = if let Action::Raw { line, .. } = &plan.action {
            line.clone()
        } else {
            order.to_string()
        };
        self.plan = Some(plan);
        line
    }

    fn report(&mut self, has_crashed: bool, screen: &mut Screen) {
        let tank = &self.pilot.gunner.tank;
        let side = |angle: i64| match turn_between(tank.heading, angle) * 360 / TURN {
            -2..=2 => "straight ahead".into(),
            degrees => format!(
                "{} degrees {}",
                degrees.abs(),
                if degrees > 0 { "left" } else { "right" }
            ),
        };
        let lost = self.shown_life - tank.life;
        self.shown_life = tank.life;
        let bar = "#".repeat(((tank.life * 20 + LIFE - 1) / LIFE) as usize);
        screen.explain(format_args!(
            "Tick {} of {}  life [{bar:.<20}] {}{}  charge {}%  speed {}%  gun {}",
            self.tick,
            self.limits.ticks,
            percent(tank.life),
            if lost > 0 { " HIT!" } else { "" },
            tank.charge * 100 / CHARGE,
            tank.speed * 100 / SPEED,
            side(tank.turret_angle()),
        ));
        let advice = if lost > 0 && !has_crashed {
            "you are being shot from cover: chase, or move"
        } else {
            "scan, chase or move"
        };
        let (sight, advice) = match (self.pilot.gunner.contact(), self.status.sighting.wall) {
            (Some((bearing, range)), _) => (
                format!("ENEMY {range:.1} away, {}", side(bearing)),
                "attack or chase",
            ),
            (None, Some(wall)) => {
                let distance = wall as f64 / DIRECTION as f64;
                (
                    format!(
                        "No enemy; a wall {distance:.1} away, {}",
                        side(tank.radar_angle())
                    ),
                    advice,
                )
            }
            (None, None) => ("Nothing in sight".into(), advice),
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
        let Some(status) = Status::read(lines) else {
            screen.explain(format_args!(
                "You command a tank, and the battle waits for you between orders:\n{ORDERS}"
            ));
            if let idle @ 1.. = self.limits.idle {
                screen.explain(format_args!(
                    "If nobody is hurt for {idle} ticks, the battle ends, and most life wins."
                ));
            }
            return Some(IDENTITY.into());
        };
        let has_crashed = status.speed == 0 && self.pilot.gunner.tank.speed.abs() > SPEED / 10;
        self.status = status;
        self.tick += 1;
        self.pilot.observe(&status, self.limits.charge);
        if let Some(plan) = self
            .plan
            .take()
            .filter(|plan| !self.is_done(plan, has_crashed))
        {
            return Some(self.carry_out(plan));
        }
        screen.game_lines(lines);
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
        let (action, ticks_left) = self.read(&typed)?;
        self.last_typed = typed;
        Ok(self.carry_out(Plan {
            action,
            ticks_left,
            had_contact: self.pilot.gunner.contact().is_some(),
        }))
    }
}
