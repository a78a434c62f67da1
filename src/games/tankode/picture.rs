//! A battle as the viewer draws it. Lengths are in thousandths of a unit, and angles in thousandths
//! of a turn.

use std::borrow::Cow;

use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize, Serializer};

use super::appearance::Appearance;
use super::battle::Battle;
use super::field::Polygon;
use super::geometry::{CORNER_STEP, Vector};
use super::radar::RANGE;
use super::tank::Bullet;
use super::units::{CHARGE, DIRECTION, LIFE, POSITION, TURN};
use crate::games::View;

/// A longer reply is cut short in a frame.
const MOST_REPLY_BYTES: usize = 120;
pub const NUMBERS_OF_A_TANK: usize = 8;

type PicturePoint = [i64; 2];

#[derive(Serialize)]
pub struct Scene<'a> {
    obstacles: Vec<Vec<PicturePoint>>,
    outline: Vec<PicturePoint>,
    /// `None` for a tank that never sent its first line.
    tanks: Vec<Option<Paint<'a>>>,
}

#[derive(Serialize)]
struct Paint<'a> {
    colours: [String; 6],
    label: &'a str,
}

#[derive(Serialize)]
pub struct Frame<'a> {
    bullets: Vec<BulletRow>,
    tanks: Vec<TankRow<'a>>,
    tick: u32,
    /// Set in the last frame, which shows how the battle ended. No tank has read its statuses.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    over: bool,
    /// The seats that never answered their last status. Their rows still show their previous reply.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    silent: &'a [usize],
}

/// In JSON, a row is an array of its fields in this order, since a battle has thousands of frames.
#[derive(Deserialize)]
pub struct BulletRow {
    pub x: i64,
    pub y: i64,
    pub charge: i64,
    pub owner: i64,
}

/// In JSON, this too is an array of its fields in this order.
#[derive(Deserialize)]
pub struct TankRow<'a> {
    pub x: i64,
    pub y: i64,
    pub body_angle: i64,
    pub turret_angle: i64,
    pub radar_angle: i64,
    pub ray_length: i64,
    pub life: i64,
    pub charge: i64,
    /// The line that the tank read.
    pub status: String,
    /// The line that it answered.
    pub reply: Cow<'a, str>,
}

impl BulletRow {
    pub fn numbers(&self) -> [i64; 4] {
        [self.x, self.y, self.charge, self.owner]
    }
}

impl TankRow<'_> {
    pub fn numbers(&self) -> [i64; NUMBERS_OF_A_TANK] {
        [
            self.x,
            self.y,
            self.body_angle,
            self.turret_angle,
            self.radar_angle,
            self.ray_length,
            self.life,
            self.charge,
        ]
    }
}

impl Serialize for BulletRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.numbers().serialize(serializer)
    }
}

impl Serialize for TankRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_tuple(NUMBERS_OF_A_TANK + 2)?;
        for number in self.numbers() {
            row.serialize_element(&number)?;
        }
        row.serialize_element(&self.status)?;
        row.serialize_element(&self.reply)?;
        row.end()
    }
}

fn thousandths(steps: i64, whole: i64) -> i64 {
    (steps * 1000 + whole / 2).div_euclid(whole)
}

fn point(position: Vector) -> PicturePoint {
    [position.x, position.y].map(|steps| thousandths(steps, POSITION))
}

pub fn scene<'a>(
    battle: &Battle,
    appearances: impl Iterator<Item = Option<&'a Appearance>>,
) -> Scene<'a> {
    Scene {
        obstacles: battle.field.obstacles.iter().map(corners).collect(),
        outline: corners(&battle.field.outline),
        tanks: appearances
            .map(|appearance| appearance.map(paint))
            .collect(),
    }
}

fn corners(polygon: &Polygon) -> Vec<PicturePoint> {
    polygon
        .corners()
        .iter()
        .map(|&corner| point(corner * CORNER_STEP))
        .collect()
}

fn paint(appearance: &Appearance) -> Paint<'_> {
    Paint {
        colours: appearance
            .colours
            .map(|rgb| format!("#{}", hex::encode(rgb))),
        label: &appearance.label,
    }
}

pub fn frame<'a>(battle: &Battle, view: &View<'a>, silent: &'a [usize]) -> Frame<'a> {
    Frame {
        bullets: battle.bullets.iter().map(bullet_row).collect(),
        tanks: (0..battle.tanks.len())
            .map(|seat| tank_row(battle, seat, &view.replies[seat]))
            .collect(),
        tick: battle.tick,
        over: view.output.is_over(),
        silent,
    }
}

fn bullet_row(bullet: &Bullet) -> BulletRow {
    let [x, y] = point(bullet.position);
    BulletRow {
        x,
        y,
        charge: thousandths(bullet.charge, CHARGE),
        owner: bullet.owner as i64,
    }
}

fn tank_row<'a>(battle: &Battle, seat: usize, reply: &'a str) -> TankRow<'a> {
    let tank = &battle.tanks[seat];
    let status = battle.status(seat);
    let [x, y] = point(tank.position);
    let angle = |angle: i64| thousandths(angle % TURN, TURN);
    let ray_length = match status.sighting.enemy.or(status.sighting.wall) {
        // A reading is from the tank's rim, and the ray is drawn from its centre.
        Some(reading) => thousandths(reading, DIRECTION) + 500,
        None => RANGE * 1000,
    };
    // Rounded up, so that a living tank never shows zero.
    let life = (tank.life * 1000 + LIFE - 1) / LIFE;
    let charge = thousandths(tank.charge, CHARGE);
    let mut line = String::new();
    if tank.is_alive() {
        status.write(&mut line);
        line.truncate(line.trim_end().len());
    }
    let reply = &reply[..reply.floor_char_boundary(MOST_REPLY_BYTES)];
    TankRow {
        x,
        y,
        body_angle: angle(tank.heading),
        turret_angle: angle(tank.turret_angle()),
        radar_angle: angle(tank.radar_angle()),
        ray_length,
        life,
        charge,
        status: line,
        reply: reply.into(),
    }
}
