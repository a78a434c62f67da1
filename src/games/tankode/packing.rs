//! Packs frames for a one-file replay, so that they compress well. `tankode-packing.js` in the site
//! undoes it.
//!
//! A picture is a line of JSON, with each frame's fields other than `tanks` and `bullets`, and then
//! zigzag LEB128 numbers: how many tanks there are, each of their numbers through all the frames,
//! and the bullets frame by frame. What moves is given by how far it is from where its last step
//! would have taken it, which is mostly nothing.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::games::PackedFrames;

const NUMBERS_OF_A_TANK: usize = 8;
/// In thousandths. No bullet flies so far in a tick.
const LONGEST_BULLET_STEP: i64 = 100;

type TankRow = (i64, i64, i64, i64, i64, i64, i64, i64, String, String);

#[derive(Deserialize)]
struct Frame {
    tanks: Vec<TankRow>,
    bullets: Vec<[i64; 4]>,
    #[serde(flatten)]
    other_fields: Map<String, Value>,
}

/// A number that changes from frame to frame.
#[derive(Default)]
struct Track {
    value: i64,
    step: i64,
}

struct Flight {
    x: Track,
    y: Track,
    charge: i64,
    owner: i64,
}

impl Track {
    /// Moves on, and says by how much the step has changed.
    fn advance(&mut self, value: i64) -> i64 {
        let step = value - self.value;
        let change = step - self.step;
        *self = Self { value, step };
        change
    }
}

impl Flight {
    fn leads_to(&self, &[x, y, charge, owner]: &[i64; 4]) -> bool {
        let distance = (x - self.x.value).abs().max((y - self.y.value).abs());
        charge == self.charge && owner == self.owner && distance <= LONGEST_BULLET_STEP
    }
}

pub fn pack(frames: &[String]) -> serde_json::Result<PackedFrames> {
    let frames: Vec<Frame> = frames
        .iter()
        .map(|frame| serde_json::from_str(frame))
        .collect::<Result<_, _>>()?;
    let seats = frames.first().map_or(0, |frame| frame.tanks.len());
    let mut picture = serde_json::to_vec(
        &frames
            .iter()
            .map(|frame| &frame.other_fields)
            .collect::<Vec<_>>(),
    )?;
    picture.push(b'\n');
    write_number(seats as i64, &mut picture);
    for column in 0..NUMBERS_OF_A_TANK {
        for seat in 0..seats {
            let mut track = Track::default();
            for frame in &frames {
                write_number(
                    track.advance(numbers(&frame.tanks[seat])[column]),
                    &mut picture,
                );
            }
        }
    }
    let mut flights = Vec::new();
    for frame in &frames {
        write_bullets(&frame.bullets, &mut flights, &mut picture);
    }
    let mut lines: Vec<Vec<&str>> = Vec::new();
    for seat in 0..seats {
        lines.push(
            frames
                .iter()
                .map(|frame| frame.tanks[seat].8.as_str())
                .collect(),
        );
        lines.push(
            frames
                .iter()
                .map(|frame| frame.tanks[seat].9.as_str())
                .collect(),
        );
    }
    Ok(PackedFrames {
        picture,
        lines: serde_json::to_vec(&lines)?,
    })
}

fn numbers(
    &(x, y, body, turret, radar, ray, life, charge, ..): &TankRow,
) -> [i64; NUMBERS_OF_A_TANK] {
    [x, y, body, turret, radar, ray, life, charge]
}

/// How many flights have ended and which, the moves of the others, and how many bullets are new and
/// which.
fn write_bullets(bullets: &[[i64; 4]], flights: &mut Vec<Flight>, bytes: &mut Vec<u8>) {
    let mut bullets = bullets.iter().peekable();
    let mut ended = Vec::new();
    let mut moves = Vec::new();
    for (place, mut flight) in (0..).zip(std::mem::take(flights)) {
        match bullets.next_if(|bullet| flight.leads_to(bullet)) {
            Some(&[x, y, ..]) => {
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
    for &[x, y, charge, owner] in bullets {
        for number in [x, y, charge, owner] {
            write_number(number, bytes);
        }
        flights.push(Flight {
            x: Track { value: x, step: 0 },
            y: Track { value: y, step: 0 },
            charge,
            owner,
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
