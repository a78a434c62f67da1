//! Finds what a radar's ray meets first. Integers decide whether it hits, and floating point only
//! measures the distance.

use super::field::{Battlefield, BoundedObstacle};
use super::geometry::{Vector, Wall, square};
use super::tank::Tank;
use super::units::{DIRECTION, POSITION, RADIUS, round};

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

/// The way in which a ray crosses a polygon. A tank is always inside the outline and outside every
/// obstacle, so the first crossing of each is known in advance.
#[derive(Clone, Copy)]
enum Crossing {
    Outward,
    Inward,
}

pub fn look(seat: usize, tanks: &[Tank], field: &Battlefield) -> Sighting {
    let ray = Ray {
        origin: tanks[seat].position,
        direction: tanks[seat].radar_direction,
    };
    let length = (ray.direction.dot(ray.direction) as f64).sqrt();
    let mut enemy = f64::INFINITY;
    let mut wall = ray
        .crosses(field.outline_walls(), Crossing::Outward)
        .unwrap_or(f64::INFINITY);
    for obstacle in &field.bounded_obstacles {
        if let Some(t) = ray.meets_obstacle(obstacle) {
            wall = wall.min(t);
        }
    }
    for (index, other) in tanks.iter().enumerate() {
        if index != seat
            && let Some(t) = ray.meets_tank(other.position)
        {
            // A destroyed tank shows as a wall.
            if other.is_alive() {
                enemy = enemy.min(t);
            } else {
                wall = wall.min(t);
            }
        }
    }
    let [enemy, wall] = [enemy, wall].map(|t| {
        (t <= (RANGE * READING_STEP) as f64)
            .then(|| round(t * length / READING_STEP as f64) - DIRECTION / 2)
    });
    let unless_hidden = |own: Option<i64>, other: Option<i64>| {
        own.filter(|&own| other.is_none_or(|other| own <= other))
    };
    Sighting {
        enemy: unless_hidden(enemy, wall),
        wall: unless_hidden(wall, enemy),
    }
}

impl Ray {
    /// How far a point is to the right of the ray's line, times the length of the direction.
    fn sideways_offset(&self, point: Vector) -> i64 {
        point.cross(self.direction) - self.origin.cross(self.direction)
    }

    /// A quick test that is false only if the circle is wholly beside or behind the ray.
    fn may_meet(&self, centre: Vector, radius: i64) -> bool {
        let margin = radius * (DIRECTION + 1);
        (-margin..=margin).contains(&self.sideways_offset(centre))
            && (centre - self.origin).dot(self.direction) >= -margin
    }

    fn meets_obstacle(&self, obstacle: &BoundedObstacle) -> Option<f64> {
        if !self.may_meet(obstacle.centre, obstacle.radius) {
            return None;
        }
        self.crosses(&obstacle.walls, Crossing::Inward)
    }

    /// A line enters a convex polygon at one point and leaves it at one point, so the search can
    /// stop at the first wall that fits.
    fn crosses(&self, polygon: &[Wall], crossing: Crossing) -> Option<f64> {
        let mut end = self.sideways_offset(polygon.first()?.start);
        for wall in polygon.iter().rev() {
            let start = self.sideways_offset(wall.start);
            let (left, right) = match crossing {
                Crossing::Outward => (end, start),
                Crossing::Inward => (start, end),
            };
            if left <= 0 && right >= 0 && left != right {
                let t = (wall.start - self.origin).cross(wall.edge) as f64
                    / self.direction.cross(wall.edge) as f64;
                return (t >= 0.0).then_some(t);
            }
            end = start;
        }
        None
    }

    fn meets_tank(&self, centre: Vector) -> Option<f64> {
        if !self.may_meet(centre, RADIUS) {
            return None;
        }
        let length_squared = self.direction.dot(self.direction);
        let chord_squared =
            square(RADIUS) * i128::from(length_squared) - square(self.sideways_offset(centre));
        if chord_squared <= 0 {
            return None;
        }
        let middle = (centre - self.origin).dot(self.direction) as f64;
        let chord = (chord_squared as f64).sqrt();
        [middle - chord, middle + chord]
            .into_iter()
            .find(|&t| t >= 0.0)
            .map(|t| t / length_squared as f64)
    }
}
