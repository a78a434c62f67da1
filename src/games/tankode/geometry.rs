//! Exact tests on points and walls.
//!
//! Walls keep their edges on the coarse grid of corners, so that the product of an edge and a
//! position fits in 64 bits.

use std::f64::consts::TAU;
use std::ops::{Add, Mul, Sub};
use std::sync::LazyLock;

use super::units::{CORNER, DIRECTION, POSITION, RADIUS, TURN, round, within_turn};

/// Steps of position in one step of a corner.
pub const CORNER_STEP: i64 = POSITION / CORNER;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector {
    pub x: i64,
    pub y: i64,
}

impl Vector {
    pub fn dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    pub fn cross(self, other: Self) -> i64 {
        self.x * other.y - self.y * other.x
    }

    pub fn is_within(self, distance: i64, of: Self) -> bool {
        let offset = self - of;
        self.is_in_square(distance, of) && offset.dot(offset) <= distance * distance
    }

    /// Whether the points are within `distance` of each other along both axes.
    pub fn is_in_square(self, distance: i64, of: Self) -> bool {
        let span = -distance..=distance;
        span.contains(&(self.x - of.x)) && span.contains(&(self.y - of.y))
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            x: self.x + other.x,
            y: self.y + other.y,
        }
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
        }
    }
}

impl Mul<i64> for Vector {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self {
            x: self.x * factor,
            y: self.y * factor,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Wall {
    /// In steps of position.
    pub start: Vector,
    /// From the start to the end, in steps of a corner.
    pub edge: Vector,
    middle: Vector,
    /// Half the size of the wall's bounding box.
    half_size: Vector,
}

impl Wall {
    pub fn between(from: Vector, to: Vector) -> Self {
        let edge = to - from;
        let size = Vector {
            x: edge.x.abs(),
            y: edge.y.abs(),
        };
        Self {
            start: from * CORNER_STEP,
            edge,
            middle: (from + to) * (CORNER_STEP / 2),
            half_size: size * (CORNER_STEP / 2),
        }
    }

    /// Above zero to the left of the wall, and zero in line with it.
    pub fn side(&self, point: Vector) -> i64 {
        self.edge.cross(point - self.start)
    }

    pub fn touches_tank(&self, centre: Vector) -> bool {
        self.is_within(RADIUS, centre)
    }

    pub fn is_within(&self, distance: i64, point: Vector) -> bool {
        if !self.is_near(point, distance) {
            return false;
        }
        let along = self.edge.dot(point - self.start);
        let length_squared = self.edge.dot(self.edge);
        if along <= 0 {
            point.is_within(distance, self.start)
        } else if along >= length_squared * CORNER_STEP {
            point.is_within(distance, self.end())
        } else {
            square(self.side(point)) <= square(distance) * i128::from(length_squared)
        }
    }

    /// Whether the wall has a point in common with a step shorter than a tank's radius.
    pub fn touches_step(&self, from: Vector, step: Vector) -> bool {
        if !self.is_near(from, RADIUS) {
            return false;
        }
        let sides = [from, from + step].map(|point| self.side(point).signum());
        if sides == [0, 0] {
            let along = [from, from + step].map(|point| self.edge.dot(point - self.start));
            return along[0].max(along[1]) >= 0
                && along[0].min(along[1]) <= self.edge.dot(self.edge) * CORNER_STEP;
        }
        let ends = [self.start - from, self.end() - from].map(|end| {
            let cross =
                i128::from(step.x) * i128::from(end.y) - i128::from(step.y) * i128::from(end.x);
            cross.signum()
        });
        sides[0] != sides[1] && ends[0] != ends[1]
    }

    fn end(&self) -> Vector {
        self.start + self.edge * CORNER_STEP
    }

    /// Whether the point is within `margin` of the box around the wall.
    fn is_near(&self, point: Vector, margin: i64) -> bool {
        let offset = point - self.middle;
        offset.x.abs() <= self.half_size.x + margin && offset.y.abs() <= self.half_size.y + margin
    }
}

pub fn square(number: i64) -> i128 {
    i128::from(number) * i128::from(number)
}

const DEGREE: u32 = (TURN / 360) as u32;

/// The sine and cosine of each whole degree, in steps of a direction.
static WHOLE_DEGREES: LazyLock<[(f64, f64); 360]> = LazyLock::new(|| {
    std::array::from_fn(|degrees| {
        let (sin, cos) = libm::sincos(TAU * degrees as f64 / 360.0);
        (sin * DIRECTION as f64, cos * DIRECTION as f64)
    })
});

/// Angle 0 is along +y, and angles grow counterclockwise.
pub fn direction(angle: i64) -> Vector {
    let angle = within_turn(angle) as u32;
    let (sin, cos) = WHOLE_DEGREES[(angle / DEGREE) as usize];
    // Less than a degree is left, so the first terms of each Taylor series are enough.
    let rest = f64::from(angle % DEGREE) * (TAU / TURN as f64);
    let squared = rest * rest;
    let rest_sin = rest * (1.0 - squared * (1.0 / 6.0));
    let rest_cos = 1.0 - squared * (0.5 - squared * (1.0 / 24.0));
    Vector {
        x: -round(sin * rest_cos + cos * rest_sin),
        y: round(cos * rest_cos - sin * rest_sin),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, stored battles no longer replay.
    #[test]
    fn every_direction_is_the_rounded_sine_and_cosine() {
        for angle in 0..TURN {
            let (sin, cos) = libm::sincos(TAU * (((angle + TURN / 4) % TURN) as f64 / TURN as f64));
            let [x, y] = [cos, sin].map(|part| (part * DIRECTION as f64).round_ties_even() as i64);
            assert_eq!(direction(angle), Vector { x, y }, "{angle}");
        }
    }
}
