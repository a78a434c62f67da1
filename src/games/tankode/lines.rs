//! A tick's two lines: the status that a tank reads, and the order that it writes.

use std::fmt;
use std::str::FromStr;

use super::radar::Sighting;
use super::ratio::Ratio;
use super::ratio_parser::NotANumber;
use super::steps::Steps;
use super::tank::{ACCELERATION, TankOrder};
use super::units::{CHARGE, DIRECTION, LIFE, MOST_RADAR_TURN, MOST_TURRET_TURN, SPEED, TURN};

/// The default is what a destroyed tank is told.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TankStatus {
    pub life: i64,
    pub speed: i64,
    pub sighting: Sighting,
}

/// Writes one tank's statuses. Life and speed often stay the same, so their text is cached.
#[derive(Clone, Default)]
pub struct StatusWriter {
    life: CachedText<LIFE>,
    speed: CachedText<SPEED>,
}

#[derive(Clone, Default)]
struct CachedText<const STEPS: i64> {
    steps: Option<i64>,
    text: String,
}

impl StatusWriter {
    pub fn write(&mut self, status: TankStatus, line: &mut String) {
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

impl<const STEPS: i64> CachedText<STEPS> {
    fn of(&mut self, steps: i64) -> &str {
        if self.steps != Some(steps) {
            self.steps = Some(steps);
            self.text.clear();
            Steps::<STEPS>(steps).write(&mut self.text);
        }
        &self.text
    }
}

impl TankStatus {
    pub fn write(&self, line: &mut String) {
        Steps::<LIFE>(self.life).write(line);
        line.push(' ');
        Steps::<SPEED>(self.speed).write(line);
        write_sighting(self.sighting, line);
    }

    /// Reads the status of a living tank, which owes an order. Any other line gives `None`.
    pub fn read(line: &str) -> Option<Self> {
        let mut fields = line
            .split_ascii_whitespace()
            .map(|field| field.parse::<Ratio>().ok());
        let life = fields.next()??.clamped().nearest(LIFE);
        let speed = fields.next()??.clamped().nearest(SPEED);
        // A radar reading of `-` is not a number, and so becomes `None`.
        let enemy = fields.next()?.map(|reading| reading.nearest(DIRECTION));
        let wall = fields.next()?.map(|reading| reading.nearest(DIRECTION));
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
    BadField(&'static str),
}

impl FromStr for TankOrder {
    type Err = BadOrder;

    fn from_str(line: &str) -> Result<Self, BadOrder> {
        let mut fields = OrderFields(line.as_bytes().trim_ascii_start());
        read_order(&mut fields).map_err(|field| match line.split_ascii_whitespace().count() {
            5 => BadOrder::BadField(field),
            count => BadOrder::FieldCount(count),
        })
    }
}

/// An error names the field at which reading stopped.
fn read_order(fields: &mut OrderFields<'_>) -> Result<TankOrder, &'static str> {
    // The first field tells the two dialects apart. If it is a lone sign, angles are in turns.
    // Otherwise they are shares of the largest turn that is allowed.
    let accel_sign = fields.sign();
    let is_in_turns = accel_sign.is_some();
    let angle = |number: Ratio, most: i64| {
        let whole = if is_in_turns { TURN } else { most };
        number.nearest(whole).clamp(-most, most)
    };
    let accel = accel_sign.or_else(|| fields.number()).ok_or("accel")?;
    let order = TankOrder {
        accel: accel.nearest(ACCELERATION),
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
struct OrderFields<'a>(&'a [u8]);

impl OrderFields<'_> {
    /// Takes the next field if it is a lone sign, and more of the line follows it.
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

    /// Takes the next field, clamped to ±1. Inlined, because a call costs as much as reading a
    /// short number.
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
    let end = text.iter().position(u8::is_ascii_whitespace);
    let (field, rest) = text.split_at(end.unwrap_or(text.len()));
    Some((str::from_utf8(field).ok()?.parse().ok()?, rest))
}

/// Writes the published dialect. The line reads back as the same order if the body's turn is a
/// whole number of hundredths.
impl fmt::Display for TankOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accel = Steps::<ACCELERATION>(self.accel);
        let body = Steps::<100>(self.body.nearest(100));
        let turret = Steps::<MOST_TURRET_TURN>(self.turret);
        let radar = Steps::<MOST_RADAR_TURN>(self.radar);
        let shoot = Steps::<CHARGE>(self.shoot);
        write!(f, "{accel} {body} {turret} {radar} {shoot}")
    }
}
