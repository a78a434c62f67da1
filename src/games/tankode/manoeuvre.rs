//! Reads the orders that a person types, such as `forward 60` or `chase`.

use super::tank::TankOrder;
use super::units::{SPEED, TURN};

pub const ORDERS: &str = concat!(
    "  scan             sweep the radar until it finds an enemy\n",
    "  attack [TICKS]   stand, keep the gun on the enemy, and fire whenever charged\n",
    "  chase [TICKS]    the same while driving at the enemy, or exploring until there is one\n",
    "  forward [TICKS], back [TICKS], stop, left [DEGREES], right [DEGREES], wait [TICKS]\n",
    "  fire             one full shot, wherever the gun points\n",
    "  ACCEL BODY TURRET RADAR SHOOT [for TICKS | until enemy | until wall]   a bot's order, ",
    "such as 1 0 0 1/2 0 for 60\n",
    "  Enter repeats the last order. The radar keeps watch while you drive, and a crash or a new ",
    "sighting ends the order.",
);

/// An order that waits for something ends after this many ticks, even if that never happens.
const LONGEST_WAIT: u32 = 600;

pub struct TypedOrder {
    pub manoeuvre: Manoeuvre,
    pub most_ticks: u32,
}

pub enum Manoeuvre {
    Scan,
    Attack,
    Chase,
    Drive {
        speed: i64,
        heading: i64,
    },
    /// Ends when the tank stands still and faces this way.
    StopFacing {
        heading: i64,
    },
    Fire,
    /// Repeats a line as a bot would send it.
    Raw {
        line: String,
        until: StopCondition,
    },
}

#[derive(Clone, Copy)]
pub enum StopCondition {
    OutOfTicks,
    EnemySeen,
    WallSeen,
}

impl TypedOrder {
    /// `typed` must be in lower case. `heading` is the tank's present heading.
    pub fn parse(typed: &str, heading: i64) -> Result<Self, String> {
        let words: Vec<_> = typed.split_whitespace().collect();
        let drive = |speed| Manoeuvre::Drive { speed, heading };
        let turn_by = |angle: i64| Manoeuvre::StopFacing {
            heading: heading + angle,
        };
        let raw = |until| raw_manoeuvre(&words[..5], until);
        let (manoeuvre, most_ticks) = match words.as_slice() {
            ["scan"] => (Manoeuvre::Scan, 180),
            ["attack", rest @ ..] => (Manoeuvre::Attack, amount(rest, 240)?),
            ["chase", rest @ ..] => (Manoeuvre::Chase, amount(rest, 240)?),
            ["forward", rest @ ..] => (drive(SPEED), amount(rest, 120)?),
            ["back", rest @ ..] => (drive(-SPEED), amount(rest, 120)?),
            ["wait", rest @ ..] => (drive(0), amount(rest, 240)?),
            ["stop"] => (turn_by(0), LONGEST_WAIT),
            ["left", rest @ ..] => (turn_by(turn_angle(rest)?), LONGEST_WAIT),
            ["right", rest @ ..] => (turn_by(-turn_angle(rest)?), LONGEST_WAIT),
            ["fire"] => (Manoeuvre::Fire, LONGEST_WAIT),
            [_, _, _, _, _] => (raw(StopCondition::OutOfTicks)?, 1),
            [_, _, _, _, _, "for", ticks] => {
                (raw(StopCondition::OutOfTicks)?, amount(&[ticks], 1)?)
            }
            [_, _, _, _, _, "until", "enemy"] => (raw(StopCondition::EnemySeen)?, LONGEST_WAIT),
            [_, _, _, _, _, "until", "wall"] => (raw(StopCondition::WallSeen)?, LONGEST_WAIT),
            _ => return Err(format!("it is none of these orders:\n{ORDERS}\n")),
        };
        Ok(Self {
            manoeuvre,
            most_ticks,
        })
    }
}

/// Reads the optional number after an order's name.
fn amount(words: &[&str], default: u32) -> Result<u32, &'static str> {
    match words {
        [] => Ok(default),
        [number] => match number.parse() {
            Ok(amount) if amount > 0 => Ok(amount),
            _ => Err("the amount must be a whole number above 0"),
        },
        _ => Err("an order takes one amount at most"),
    }
}

/// The angle is one step short, so that a turn of 180 degrees still goes the way that was typed.
fn turn_angle(words: &[&str]) -> Result<i64, &'static str> {
    let degrees = amount(words, 45)?;
    if degrees > 180 {
        return Err("turn by 180 degrees at most");
    }
    Ok(i64::from(degrees) * (TURN / 360) - 1)
}

fn raw_manoeuvre(fields: &[&str], until: StopCondition) -> Result<Manoeuvre, String> {
    let line = fields.join(" ");
    line.parse::<TankOrder>().map_err(|why| why.to_string())?;
    Ok(Manoeuvre::Raw { line, until })
}
