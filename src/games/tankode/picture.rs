//! A battle as the viewer draws it. Lengths are in thousandths of a unit, and angles in thousandths of a turn.

use serde_json::{Value, json};

use super::battle::Battle;
use super::field::Polygon;
use super::geometry::{CORNER_STEP, Vector};
use super::identity::Identity;
use super::radar::RANGE;
use super::units::{CHARGE, DIRECTION, LIFE, POSITION, TURN};

fn thousandths(steps: i64, whole: i64) -> i64 {
    (steps * 1000 + whole / 2).div_euclid(whole)
}

fn point(position: Vector) -> [i64; 2] {
    [position.x, position.y].map(|steps| thousandths(steps, POSITION))
}

pub fn scene<'a>(battle: &Battle, identities: impl Iterator<Item = Option<&'a Identity>>) -> Value {
    let corners =
        |polygon: &Polygon| polygon.corners().iter().map(|&corner| point(corner * CORNER_STEP)).collect::<Vec<_>>();
    let paint = |identity: &Identity| json!({ "label": identity.label, "colours": identity.colours.map(|rgb| format!("#{}", hex::encode(rgb))) });
    json!({
        "outline": corners(&battle.field.outline),
        "obstacles": battle.field.obstacles.iter().map(corners).collect::<Vec<_>>(),
        "tanks": identities.map(|identity| identity.map(paint)).collect::<Vec<_>>(),
    })
}

/// Tanks and bullets are arrays, since a battle has thousands of frames. `docs/web.md` gives their order.
pub fn frame(battle: &Battle, replies: &[String]) -> Value {
    let tank = |(seat, tank): (usize, &super::tank::Tank)| {
        let ([x, y], status, mut line) = (point(tank.position), battle.status(seat), String::new());
        let [body, turret, radar] =
            [tank.heading, tank.turret_angle(), tank.radar_angle()].map(|angle| thousandths(angle % TURN, TURN));
        let ray = status
            .sighting
            .enemy
            .or(status.sighting.wall)
            .map_or(RANGE * 1000, |reading| thousandths(reading, DIRECTION) + 500);
        if tank.fell.is_none() {
            status.write(&mut line);
        }
        let (life, charge) = ((tank.life * 1000 + LIFE - 1) / LIFE, thousandths(tank.charge, CHARGE));
        let reply = &replies[seat][..replies[seat].floor_char_boundary(120)];
        json!([x, y, body, turret, radar, ray, life, charge, line.trim_end(), reply])
    };
    let bullet = |bullet: &super::tank::Bullet| {
        let [x, y] = point(bullet.position);
        json!([x, y, thousandths(bullet.charge, CHARGE), bullet.owner])
    };
    json!({
        "tanks": battle.tanks.iter().enumerate().map(tank).collect::<Value>(),
        "bullets": battle.bullets.iter().map(bullet).collect::<Value>(),
    })
}
