//! Packs frames for a one-file replay, so that they compress well. `tankode-packing.js` in the site
//! unpacks them.
//!
//! The packed picture starts with a line of JSON that has each frame's fields other than `tanks`
//! and `bullets`. Zigzag LEB128 numbers follow: the number of tanks, each of their numbers through
//! all the frames, and then the bullets frame by frame. A value that changes is stored as the
//! change in its step from one frame to the next, which is usually zero.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::picture::{BulletRow, NUMBERS_OF_A_TANK, TankRow};
use crate::games::PackedFrames;

/// No bullet flies this far in a tick, in thousandths of a unit.
const LONGEST_BULLET_STEP: i64 = 100;

#[derive(Deserialize)]
struct ParsedFrame {
    tanks: Vec<TankRow<'static>>,
    bullets: Vec<BulletRow>,
    #[serde(flatten)]
    other_fields: Map<String, Value>,
}

/// A number that changes from frame to frame.
#[derive(Default)]
struct DeltaEncoder {
    value: i64,
    step: i64,
}

/// One bullet, followed from frame to frame.
struct Flight {
    x: DeltaEncoder,
    y: DeltaEncoder,
    charge: i64,
    owner: i64,
}

impl DeltaEncoder {
    fn starting_at(value: i64) -> Self {
        Self { value, step: 0 }
    }
    /// Takes the next frame's value, and returns the change in the step.
    fn advance(&mut self, value: i64) -> i64 {
        let step = value - self.value;
        let change = step - self.step;
        *self = Self { value, step };
        change
    }
}

impl Flight {
    /// Whether `bullet` could be this one, a frame later.
    fn leads_to(&self, bullet: &BulletRow) -> bool {
        let across = (bullet.x - self.x.value).abs();
        let up = (bullet.y - self.y.value).abs();
        bullet.charge == self.charge
            && bullet.owner == self.owner
            && across.max(up) <= LONGEST_BULLET_STEP
    }
}

pub fn pack(frames: &[Box<RawValue>]) -> serde_json::Result<PackedFrames> {
    let frames: Vec<ParsedFrame> = frames
        .iter()
        .map(|frame| serde_json::from_str(frame.get()))
        .collect::<Result<_, _>>()?;
    let seats = frames.first().map_or(0, |frame| frame.tanks.len());
    let other_fields: Vec<_> = frames.iter().map(|frame| &frame.other_fields).collect();
    let mut picture = serde_json::to_vec(&other_fields)?;
    picture.push(b'\n');
    write_number(seats as i64, &mut picture);
    for column in 0..NUMBERS_OF_A_TANK {
        for seat in 0..seats {
            let mut encoder = DeltaEncoder::default();
            for frame in &frames {
                let value = frame.tanks[seat].numbers()[column];
                write_number(encoder.advance(value), &mut picture);
            }
        }
    }
    let mut flights = Vec::new();
    for frame in &frames {
        write_bullets(&frame.bullets, &mut flights, &mut picture);
    }
    let mut lines: Vec<Vec<&str>> = Vec::new();
    for seat in 0..seats {
        let rows = || frames.iter().map(|frame| &frame.tanks[seat]);
        lines.push(rows().map(|row| row.status.as_str()).collect());
        lines.push(rows().map(|row| &*row.reply).collect());
    }
    Ok(PackedFrames {
        picture,
        lines: serde_json::to_vec(&lines)?,
    })
}

/// Writes one frame's bullets: the number of flights that have ended and their indices, the moves
/// of the other flights, and then the number of new bullets and their rows.
fn write_bullets(bullets: &[BulletRow], flights: &mut Vec<Flight>, bytes: &mut Vec<u8>) {
    let mut bullets = bullets.iter().peekable();
    let mut ended = Vec::new();
    let mut moves = Vec::new();
    for (place, mut flight) in (0..).zip(std::mem::take(flights)) {
        match bullets.next_if(|bullet| flight.leads_to(bullet)) {
            Some(&BulletRow { x, y, .. }) => {
                moves.extend([flight.x.advance(x), flight.y.advance(y)]);
                flights.push(flight);
            }
            None => ended.push(place),
        }
    }
    write_number(ended.len() as i64, bytes);
    for number in ended.into_iter().chain(moves) {
        write_number(number, bytes);
    }
    write_number(bullets.len() as i64, bytes);
    for bullet in bullets {
        for number in bullet.numbers() {
            write_number(number, bytes);
        }
        flights.push(Flight {
            x: DeltaEncoder::starting_at(bullet.x),
            y: DeltaEncoder::starting_at(bullet.y),
            charge: bullet.charge,
            owner: bullet.owner,
        });
    }
}

fn write_number(number: i64, bytes: &mut Vec<u8>) {
    let mut rest = ((number << 1) ^ (number >> 63)) as u64;
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
}
