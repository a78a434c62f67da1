//! Exact tests on points and walls.
//!
//! Walls keep their edges on the coarse grid of corners, so that the product of an edge and a position fits in 64 bits.

use std::ops::{Add, Mul, Sub};

use super::units::{CORNER, POSITION, RADIUS};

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
        let Self { x, y } = self - of;
        x.abs() <= distance && y.abs() <= distance && x * x + y * y <= distance * distance
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<i64> for Vector {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Wall {
    /// A position.
    pub start: Vector,
    /// From the start to the end, in steps of a corner.
    pub edge: Vector,
    middle: Vector,
    /// Half the size of the box around it.
    reach: Vector,
}

impl Wall {
    pub fn between(from: Vector, to: Vector) -> Self {
        let edge = to - from;
        let reach = Vector { x: edge.x.abs(), y: edge.y.abs() } * (CORNER_STEP / 2);
        Self { start: from * CORNER_STEP, edge, middle: (from + to) * (CORNER_STEP / 2), reach }
    }

    /// Above zero to the left of the wall, and zero in line with it.
    pub fn side(&self, point: Vector) -> i64 {
        self.edge.cross(point - self.start)
    }

    pub fn touches_tank(&self, centre: Vector) -> bool {
        if !self.is_near(centre, RADIUS) {
            return false;
        }
        let (along, length_squared) = (self.edge.dot(centre - self.start), self.edge.dot(self.edge));
        if along <= 0 {
            centre.is_within(RADIUS, self.start)
        } else if along >= length_squared * CORNER_STEP {
            centre.is_within(RADIUS, self.end())
        } else {
            square(self.side(centre)) <= square(RADIUS) * i128::from(length_squared)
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
            return along[0].max(along[1]) >= 0 && along[0].min(along[1]) <= self.edge.dot(self.edge) * CORNER_STEP;
        }
        let ends = [self.start - from, self.end() - from]
            .map(|end| (i128::from(step.x) * i128::from(end.y) - i128::from(step.y) * i128::from(end.x)).signum());
        sides[0] != sides[1] && ends[0] != ends[1]
    }

    fn end(&self) -> Vector {
        self.start + self.edge * CORNER_STEP
    }

    /// Whether the point is within `margin` of the box around the wall.
    pub fn is_near(&self, point: Vector, margin: i64) -> bool {
        let offset = point - self.middle;
        offset.x.abs() <= self.reach.x + margin && offset.y.abs() <= self.reach.y + margin
    }
}

pub fn square(number: i64) -> i128 {
    i128::from(number) * i128::from(number)
}
