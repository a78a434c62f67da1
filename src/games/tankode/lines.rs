//! A tick's two lines: the status that a tank reads, and the order that it writes.

use std::fmt;
use std::str::FromStr;

use super::radar::Sighting;
use super::ratio::{NotANumber, Ratio};
use super::steps::Steps;
use super::tank::{ACCELERATION, Order};
use super::units::{CHARGE, DIRECTION, LIFE, MOST_RADAR_TURN, MOST_TURRET_TURN, SPEED, TURN};

/// The default is what a destroyed tank is told.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    pub life: i64,
    pub speed: i64,
    pub sighting: Sighting,
}

/// Writes one tank's statuses. Its life and speed often stay as they were, so their text is kept.
#[derive(Clone, Default)]
pub struct StatusWriter {
    life: KeptText<LIFE>,
    speed: KeptText<SPEED>,
}

#[derive(Clone, Default)]
struct KeptText<const STEPS: i64> {
    steps: Option<i64>,
    text: String,
}

impl StatusWriter {
    pub fn write(&mut self, status: Status, line: &mut String) {
        line.push_str(self.life.of(status.life));
        line.push(' ');
        line.push_str(self.speed.of(status.speed));
        write_sighting(status.sighting, line);
    }
}

/// The second half of a status, with its line break.
fn write_sighting(sighting: Sighting, line: &mut String) {
    for reading in [sighting.enemy, sighting.wall] {
        line.push(' ');
        match reading {
            Some(distance) => Steps::<DIRECTION>(distance).write(line),
            None => line.push('-'),
        }
    }
    line.push('\n');
}

impl<const STEPS: i64> KeptText<STEPS> {
    fn of(&mut self, steps: i64) -> &str {
        if self.steps != Some(steps) {
            self.steps = Some(steps);
            self.text.clear();
            Steps::<STEPS>(steps).write(&mut self.text);
        }
        &self.text
    }
}

impl Status {
    pub fn write(&self, line: &mut String) {
        Steps::<LIFE>(self.life).write(line);
        line.push(' ');
        Steps::<SPEED>(self.speed).write(line);
        write_sighting(self.sighting, line);
    }

    /// The status of a tank that is alive, and so owes an order.
    pub fn read(line: &str) -> Option<Self> {
        let mut fields = line
            .split_ascii_whitespace()
            .map(|field| field.parse::<Ratio>().ok());
        let life = fields.next()??.clamped().nearest(LIFE);
        let speed = fields.next()??.clamped().nearest(SPEED);
        let [enemy, wall] =
            [fields.next()?, fields.next()?].map(|reading| Some(reading?.nearest(DIRECTION)));
        (life > 0).then_some(Self {
            life,
            speed,
            sighting: Sighting { enemy, wall },
        })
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
        read_order(&mut Fields(line.as_bytes().trim_ascii_start())).map_err(|field| {
            match line.split_ascii_whitespace().count() {
                5 => BadOrder::Field(field),
                count => BadOrder::FieldCount(count),
            }
        })
    }
}

/// An error names the field at which reading stopped.
fn read_order(fields: &mut Fields<'_>) -> Result<Order, &'static str> {
    // The first field tells the dialects apart: after a sign, angles are in turns, not in shares of
    // the most.
    let accel_sign = fields.sign();
    let is_in_turns = accel_sign.is_some();
    let angle = |number: Ratio, most: i64| {
        number
            .nearest(if is_in_turns { TURN } else { most })
            .clamp(-most, most)
    };
    let order = Order {
        accel: accel_sign
            .or_else(|| fields.number())
            .ok_or("accel")?
            .nearest(ACCELERATION),
        body: fields.sign().or_else(|| fields.number()).ok_or("body")?,
        turret: angle(fields.number().ok_or("turret")?, MOST_TURRET_TURN),
        radar: angle(fields.number().ok_or("radar")?, MOST_RADAR_TURN),
        shoot: fields.number().ok_or("shoot")?.floor(CHARGE).max(0),
    };
    if fields.0.is_empty() {
        Ok(order)
    } else {
        Err("shoot")
    }
}

/// What is left of an order's line, which is read in one pass.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    /// Takes the next field if it is a lone sign. Only a field that others follow may be one.
    fn sign(&mut self) -> Option<Ratio> {
        let (sign, rest) = match self.0 {
            [b'+', rest @ ..] => (1, rest),
            [b'=', rest @ ..] => (0, rest),
            [b'-', rest @ ..] => (-1, rest),
            _ => return None,
        };
        if !rest.first()?.is_ascii_whitespace() {
            return None;
        }
        self.0 = rest.trim_ascii_start();
        Some(Ratio::new(sign, 1))
    }

    /// Takes the next field, clamped. A call would cost as much as a short number does.
    #[inline(always)]
    fn number(&mut self) -> Option<Ratio> {
        let (number, rest) = match Ratio::read_usual(self.0) {
            Some((number, [b' ', rest @ ..] | rest @ [])) => (number, rest),
            _ => any_number(self.0)?,
        };
        self.0 = rest.trim_ascii_start();
        Some(number.clamped())
    }
}

/// Reads the first field of `text` in any spelling, and returns the rest too.
#[cold]
fn any_number(text: &[u8]) -> Option<(Ratio, &[u8])> {
    let (field, rest) = text.split_at(
        text.iter()
            .position(u8::is_ascii_whitespace)
            .unwrap_or(text.len()),
    );
    Some((str::from_utf8(field).ok()?.parse().ok()?, rest))
}

/// In the published dialect. It reads back the same if the body's turn is in hundredths.
impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accel = Steps::<ACCELERATION>(self.accel);
        let body = Steps::<100>(self.body.nearest(100));
        let turret = Steps::<MOST_TURRET_TURN>(self.turret);
        let radar = Steps::<MOST_RADAR_TURN>(self.radar);
        write!(
            f,
            "{accel} {body} {turret} {radar} {}",
            Steps::<CHARGE>(self.shoot)
        )
    }
}
