//! A battle as the viewer draws it. Lengths are in thousandths of a unit, and angles in thousandths
//! of a turn.

use serde::Serialize;

use super::battle::Battle;
use super::field::Polygon;
use super::geometry::{CORNER_STEP, Vector};
use super::identity::Identity;
use super::radar::RANGE;
use super::tank::Bullet;
use super::units::{CHARGE, DIRECTION, LIFE, POSITION, TURN};
use crate::games::View;

/// A longer reply is cut short in a frame.
const MOST_REPLY_BYTES: usize = 120;

type Point = [i64; 2];

#[derive(Serialize)]
pub struct Scene<'a> {
    obstacles: Vec<Vec<Point>>,
    outline: Vec<Point>,
    /// `None` for a tank that never sent its first line.
    tanks: Vec<Option<Paint<'a>>>,
}

#[derive(Serialize)]
struct Paint<'a> {
    colours: [String; 6],
    label: &'a str,
}

/// Tanks and bullets are arrays, since a battle has thousands of frames.
#[derive(Serialize)]
pub struct Frame<'a> {
    bullets: Vec<BulletRow>,
    tanks: Vec<TankRow<'a>>,
    tick: u32,
    /// The last frame shows how the battle ended, and no tank read its statuses.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    over: bool,
    /// The seats that never answered their last status. Their rows still have the reply before.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    silent: &'a [usize],
}

/// x, y, charge and owner.
#[derive(Serialize)]
struct BulletRow(i64, i64, i64, usize);

/// x, y, the angles of body, turret and radar, the ray's length, life, charge, the line read and
/// the line answered.
#[derive(Serialize)]
struct TankRow<'a>(i64, i64, i64, i64, i64, i64, i64, i64, String, &'a str);

fn thousandths(steps: i64, whole: i64) -> i64 {
    (steps * 1000 + whole / 2).div_euclid(whole)
}

fn point(position: Vector) -> [i64; 2] {
    [position.x, position.y].map(|steps| thousandths(steps, POSITION))
}

pub fn scene<'a>(
    battle: &Battle,
    identities: impl Iterator<Item = Option<&'a Identity>>,
) -> Scene<'a> {
    Scene {
        obstacles: battle.field.obstacles.iter().map(corners).collect(),
        outline: corners(&battle.field.outline),
        tanks: identities.map(|identity| identity.map(paint)).collect(),
    }
}

fn corners(polygon: &Polygon) -> Vec<Point> {
    polygon
        .corners()
        .iter()
        .map(|&corner| point(corner * CORNER_STEP))
        .collect()
}

fn paint(identity: &Identity) -> Paint<'_> {
    Paint {
        colours: identity.colours.map(|rgb| format!("#{}", hex::encode(rgb))),
        label: &identity.label,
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
    BulletRow(x, y, thousandths(bullet.charge, CHARGE), bullet.owner)
}

fn tank_row<'a>(battle: &Battle, seat: usize, reply: &'a str) -> TankRow<'a> {
    let tank = &battle.tanks[seat];
    let status = battle.status(seat);
    let [x, y] = point(tank.position);
    let [body, turret, radar] = [tank.heading, tank.turret_angle(), tank.radar_angle()]
        .map(|angle| thousandths(angle % TURN, TURN));
    let ray = match status.sighting.enemy.or(status.sighting.wall) {
        // A reading is from the tank's rim, and the ray is drawn from its centre.
        Some(reading) => thousandths(reading, DIRECTION) + 500,
        None => RANGE * 1000,
    };
    // Rounded up, so that a living tank never shows none.
    let life = (tank.life * 1000 + LIFE - 1) / LIFE;
    let charge = thousandths(tank.charge, CHARGE);
    let mut line = String::new();
    if tank.fell.is_none() {
        status.write(&mut line);
        line.truncate(line.trim_end().len());
    }
    let reply = &reply[..reply.floor_char_boundary(MOST_REPLY_BYTES)];
    TankRow(x, y, body, turret, radar, ray, life, charge, line, reply)
}
