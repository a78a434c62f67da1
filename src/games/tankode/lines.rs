//! A tick's two lines: the status that a tank reads, and the order that it writes.

use std::fmt;
use std::str::FromStr;

use super::radar::Sighting;
use super::ratio::{NotANumber, Ratio, Steps};
use super::tank::{ACCELERATION, Order};
use super::units::{CHARGE, DIRECTION, LIFE, MOST_RADAR_TURN, MOST_TURRET_TURN, SPEED, TURN};

/// The default is what a destroyed tank is told.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    pub life: i64,
    pub speed: i64,
    pub sighting: Sighting,
}

impl Status {
    pub fn write(&self, line: &mut String) {
        Steps::<LIFE>(self.life).write(line);
        line.push(' ');
        Steps::<SPEED>(self.speed).write(line);
        for reading in [self.sighting.enemy, self.sighting.wall] {
            line.push(' ');
            match reading {
                Some(distance) => Steps::<DIRECTION>(distance).write(line),
                None => line.push('-'),
            }
        }
        line.push('\n');
    }

    /// The status of a tank that is alive, and so owes an order.
    pub fn read(line: &str) -> Option<Self> {
        let mut fields = line.split_ascii_whitespace().map(|field| field.parse::<Ratio>().ok());
        let (life, speed) = (fields.next()??.clamped().nearest(LIFE), fields.next()??.clamped().nearest(SPEED));
        let [enemy, wall] = [fields.next()?, fields.next()?].map(|reading| Some(reading?.nearest(DIRECTION)));
        (life > 0).then_some(Self { life, speed, sighting: Sighting { enemy, wall } })
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadOrder {
    #[error("an order has five fields, accel body turret radar shoot, and this has {0}")]
    FieldCount(usize),
    #[error("{0} is not a number: {NotANumber}")]
    Field(&'static str),
}

impl FromStr for Order {
    type Err = BadOrder;

    fn from_str(line: &str) -> Result<Self, BadOrder> {
        let mut fields = line.split_ascii_whitespace();
        let [Some(accel), Some(body), Some(turret), Some(radar), Some(shoot), None] =
            std::array::from_fn(|_| fields.next())
        else {
            return Err(BadOrder::FieldCount(line.split_ascii_whitespace().count()));
        };
        let number = |text: &str, field| text.parse().map(Ratio::clamped).map_err(|_| BadOrder::Field(field));
        let sign_or_number = |text, field| sign(text).map_or_else(|| number(text, field), Ok);
        // The first field tells the dialects apart: after a sign, angles are in turns, not in shares of the most.
        let is_in_turns = sign(accel).is_some();
        let angle = |text, field, most: i64| {
            Ok(number(text, field)?.nearest(if is_in_turns { TURN } else { most }).clamp(-most, most))
        };
        Ok(Self {
            accel: sign_or_number(accel, "accel")?.nearest(ACCELERATION),
            body: sign_or_number(body, "body")?,
            turret: angle(turret, "turret", MOST_TURRET_TURN)?,
            radar: angle(radar, "radar", MOST_RADAR_TURN)?,
            shoot: number(shoot, "shoot")?.floor(CHARGE).max(0),
        })
    }
}

fn sign(field: &str) -> Option<Ratio> {
    match field {
        "+" => Some(Ratio::new(1, 1)),
        "=" => Some(Ratio::new(0, 1)),
        "-" => Some(Ratio::new(-1, 1)),
        _ => None,
    }
}

/// In the published dialect. It reads back the same if the body's turn is in hundredths.
impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (accel, body) = (Steps::<ACCELERATION>(self.accel), Steps::<100>(self.body.nearest(100)));
        let (turret, radar) = (Steps::<MOST_TURRET_TURN>(self.turret), Steps::<MOST_RADAR_TURN>(self.radar));
        write!(f, "{accel} {body} {turret} {radar} {}", Steps::<CHARGE>(self.shoot))
    }
}
