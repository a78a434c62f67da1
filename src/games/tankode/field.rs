//! The field of a battle: a convex outline, with convex obstacles in it.

use std::num::NonZero;

use super::geometry::{CORNER_STEP, Vector, Wall};
use super::units::{CORNER, POSITION};

const MOST_WALLS: usize = u128::BITS as usize;
/// A wall within this distance of a unit square's centre counts as near the square. It exceeds a
/// tank's radius plus half the square's diagonal.
const NEARBY: i64 = POSITION * 121 / 100;
/// The spacing of the places that are tried as starts on a field that names none.
const START_SPACING: i64 = POSITION * 5 / 4;

/// Convex, with its corners counterclockwise and on the grid of corners.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon(Vec<Vector>);

pub struct Battlefield {
    /// In steps of a corner.
    pub size: Vector,
    pub outline: Polygon,
    pub obstacles: Vec<Polygon>,
    /// The outline's walls, and then the obstacles'.
    walls: Vec<Wall>,
    pub bounded_obstacles: Vec<BoundedObstacle>,
    /// The size of the `nearby` grid, in unit squares.
    columns: usize,
    rows: usize,
    /// For each unit square, row by row, a bit for each wall that a tank or a bullet in it could
    /// touch.
    nearby: Vec<u128>,
}

/// An obstacle's walls, with a circle around them. A ray that misses the circle misses them all.
pub struct BoundedObstacle {
    pub centre: Vector,
    pub radius: i64,
    pub walls: Vec<Wall>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub position: Vector,
    pub heading: i64,
}

impl Polygon {
    /// `None` unless the corners go once round a convex area, in either direction.
    pub fn new(mut corners: Vec<Vector>) -> Option<Self> {
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        let area: i64 = edges(&corners).map(|(from, to)| from.cross(to)).sum();
        if area < 0 {
            corners.reverse();
        }
        let all_to_the_left = |(from, to): (Vector, Vector)| {
            corners
                .iter()
                .all(|&other| (to - from).cross(other - from) >= 0)
        };
        (area != 0 && edges(&corners).all(all_to_the_left)).then_some(Self(corners))
    }

    pub fn corners(&self) -> &[Vector] {
        &self.0
    }

    fn walls(&self) -> impl Iterator<Item = Wall> {
        edges(&self.0).map(|(from, to)| Wall::between(from, to))
    }

    fn bounded(&self) -> BoundedObstacle {
        let count = self.0.len() as i64;
        let sum = self
            .0
            .iter()
            .fold(Vector::default(), |sum, &corner| sum + corner);
        let centre = Vector {
            x: sum.x / count,
            y: sum.y / count,
        };
        let farthest_squared = self
            .0
            .iter()
            .map(|&corner| (corner - centre).dot(corner - centre))
            .fold(0, i64::max);
        let radius = farthest_squared.isqrt() + 1;
        BoundedObstacle {
            centre: centre * CORNER_STEP,
            radius: radius * CORNER_STEP,
            walls: self.walls().collect(),
        }
    }
}

fn edges(corners: &[Vector]) -> impl Iterator<Item = (Vector, Vector)> {
    corners
        .iter()
        .copied()
        .zip(corners.iter().copied().cycle().skip(1))
}

impl Battlefield {
    pub fn new(size: Vector, outline: Polygon, obstacles: Vec<Polygon>) -> Self {
        let walls: Vec<_> = outline
            .walls()
            .chain(obstacles.iter().flat_map(Polygon::walls))
            .collect();
        assert!(walls.len() <= MOST_WALLS);
        let near = |x, y| {
            let centre = Vector {
                x: 2 * x + 1,
                y: 2 * y + 1,
            } * (POSITION / 2);
            let mut bits = 0;
            for (index, wall) in walls.iter().enumerate() {
                bits |= u128::from(wall.is_within(NEARBY, centre)) << index;
            }
            bits
        };
        let nearby = (0..=size.y / CORNER)
            .flat_map(|y| (0..=size.x / CORNER).map(move |x| near(x, y)))
            .collect();
        let [columns, rows] = [size.x, size.y].map(|length| (length / CORNER + 1) as usize);
        let bounded_obstacles = obstacles.iter().map(Polygon::bounded).collect();
        Self {
            size,
            outline,
            obstacles,
            walls,
            bounded_obstacles,
            columns,
            rows,
            nearby,
        }
    }

    pub fn outline_walls(&self) -> &[Wall] {
        &self.walls[..self.outline.0.len()]
    }

    fn walls_near(&self, point: Vector) -> impl Iterator<Item = (usize, &Wall)> {
        let square = |at: i64, count: usize| ((at.max(0) / POSITION) as usize).min(count - 1);
        let row = square(point.y, self.rows);
        let column = square(point.x, self.columns);
        let mut bits = self.nearby[row * self.columns + column];
        // Each step takes the lowest bit that is left.
        std::iter::from_fn(move || {
            let index = NonZero::new(bits)?.trailing_zeros() as usize;
            bits &= bits - 1;
            Some((index, &self.walls[index]))
        })
    }

    pub fn rectangle(size: Vector, obstacles: Vec<Polygon>) -> Self {
        let outline = Polygon(vec![
            Vector::default(),
            Vector { y: 0, ..size },
            size,
            Vector { x: 0, ..size },
        ]);
        Self::new(size, outline, obstacles)
    }

    pub fn touches_tank(&self, centre: Vector) -> bool {
        self.walls_near(centre)
            .any(|(_, wall)| wall.touches_tank(centre))
    }

    pub fn stops_bullet(&self, from: Vector, step: Vector) -> bool {
        // A bullet is never far outside, so it cannot leave without being near the outline.
        self.walls_near(from).any(|(index, wall)| {
            let is_outline = index < self.outline.0.len();
            if is_outline {
                wall.side(from + step) <= 0
            } else {
                wall.touches_step(from, step)
            }
        })
    }

    /// Whether a tank here would be in the open, touching nothing.
    pub fn has_room_at(&self, centre: Vector) -> bool {
        let covers = |obstacle: &Polygon| obstacle.walls().all(|wall| wall.side(centre) > 0);
        self.surrounds(centre) && !self.touches_tank(centre) && !self.obstacles.iter().any(covers)
    }

    /// The points of a centred lattice at which a tank has room. No two tanks on them touch.
    pub fn free_places(&self) -> Vec<Vector> {
        let line = |corner_steps: i64| {
            let length = corner_steps * (POSITION / CORNER);
            let gaps = (length - POSITION - 1).max(0) / START_SPACING;
            (0..=gaps).map(move |index| (length - gaps * START_SPACING) / 2 + index * START_SPACING)
        };
        let lattice =
            line(self.size.y).flat_map(|y| line(self.size.x).map(move |x| Vector { x, y }));
        lattice.filter(|&place| self.has_room_at(place)).collect()
    }

    fn surrounds(&self, point: Vector) -> bool {
        self.outline_walls().iter().all(|wall| wall.side(point) > 0)
    }
}
