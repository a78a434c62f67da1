//! What a ray meets first. Whether it hits is decided in integers; floating point only measures how far.

use super::geometry::{CORNER_STEP, Vector, Wall, square};
use super::tank::Tank;
use super::units::{DIRECTION, POSITION, RADIUS, direction, round};

/// The ray ends at this multiple of its direction.
pub const RANGE: i64 = 30;
/// Steps of position in one step of a reading.
const READING_STEP: i64 = POSITION / DIRECTION;

/// Distances from the tank's rim, in steps of a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sighting {
    pub enemy: Option<i64>,
    pub wall: Option<i64>,
}

/// Points on a ray are `origin + direction × t`.
struct Ray {
    origin: Vector,
    direction: Vector,
}

pub fn look(seat: usize, tanks: &[Tank], walls: &[Wall]) -> Sighting {
    let ray = Ray { origin: tanks[seat].position, direction: direction(tanks[seat].radar_angle()) };
    let (mut enemy, mut wall) = (f64::INFINITY, f64::INFINITY);
    for t in walls.iter().filter_map(|wall| ray.meets_wall(wall)) {
        wall = wall.min(t);
    }
    for (_, other) in tanks.iter().enumerate().filter(|&(other, _)| other != seat) {
        if let Some(t) = ray.meets_tank(other.position) {
            let nearest = if other.fell.is_none() { &mut enemy } else { &mut wall };
            *nearest = nearest.min(t);
        }
    }
    let length = (ray.direction.dot(ray.direction) as f64).sqrt();
    let [enemy, wall] = [enemy, wall]
        .map(|t| (t <= (RANGE * READING_STEP) as f64).then(|| round(t * length / READING_STEP as f64) - DIRECTION / 2));
    let unless_hidden =
        |own: Option<i64>, other: Option<i64>| own.filter(|&own| other.is_none_or(|other| own <= other));
    Sighting { enemy: unless_hidden(enemy, wall), wall: unless_hidden(wall, enemy) }
}

impl Ray {
    fn meets_wall(&self, wall: &Wall) -> Option<f64> {
        let (offset, slant) = (wall.start - self.origin, self.direction.cross(wall.edge));
        // The wall's ends must not both be on one side of the ray.
        let start = offset.cross(self.direction);
        let end = start - slant * CORNER_STEP;
        if (start.min(end) > 0) | (start.max(end) < 0) | (slant == 0) {
            return None;
        }
        let along_ray = offset.cross(wall.edge) * slant.signum();
        (along_ray >= 0).then(|| along_ray as f64 / slant.abs() as f64)
    }

    fn meets_tank(&self, centre: Vector) -> Option<f64> {
        let (offset, length_squared) = (centre - self.origin, self.direction.dot(self.direction));
        let aside = offset.cross(self.direction);
        if aside.abs() > RADIUS * (DIRECTION + 1) {
            return None;
        }
        let chord_squared = square(RADIUS) * i128::from(length_squared) - square(aside);
        if chord_squared <= 0 {
            return None;
        }
        let (middle, chord) = (offset.dot(self.direction) as f64, (chord_squared as f64).sqrt());
        [middle - chord, middle + chord].into_iter().find(|&t| t >= 0.0).map(|t| t / length_squared as f64)
    }
}
