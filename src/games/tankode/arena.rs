//! The named arenas.
//!
//! An arena is one sector, repeated around a centre. The number of sectors is a multiple of the
//! number of seats, so each start sees the same arena and the same neighbours, apart from the
//! rounding of corners.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::str::FromStr;

use super::field::{Battlefield, Polygon, Start};
use super::geometry::{CORNER_STEP, Vector};
use super::units::{CORNER, TURN};

const FEWEST_SECTORS: usize = 6;
/// How far from the outer wall a tank starts.
const START_DEPTH: f64 = 1.4;

/// A point in a sector, such as a corner of an obstacle.
#[derive(Clone, Copy)]
struct SectorPoint {
    /// How far out it is, as a share of the way from the centre to the outer wall.
    share: f64,
    /// Further offsets from there, in units.
    outward: f64,
    sideways: f64,
}

const fn point(share: f64, outward: f64, sideways: f64) -> SectorPoint {
    SectorPoint {
        share,
        outward,
        sideways,
    }
}

pub struct Arena {
    name: &'static str,
    /// The radius of a central tower, as a share of the arena's.
    tower: Option<f64>,
    /// The corners of an obstacle on the line from the centre to each sector's start.
    ahead: &'static [SectorPoint],
    /// The corners of an obstacle halfway between each two such lines.
    between: &'static [SectorPoint],
}

/// The seed picks from this list, so it is part of the rules.
pub static ARENAS: [Arena; 6] = [
    Arena {
        name: "plaza",
        tower: None,
        ahead: &[],
        between: &[],
    },
    Arena {
        name: "keep",
        tower: Some(0.3),
        ahead: &[],
        between: &[],
    },
    Arena {
        name: "pillars",
        tower: None,
        ahead: &[],
        between: &[
            point(0.6, -0.6, 0.0),
            point(0.6, 0.0, -0.45),
            point(0.6, 0.6, 0.0),
            point(0.6, 0.0, 0.45),
        ],
    },
    Arena {
        name: "spokes",
        tower: None,
        ahead: &[],
        between: &[
            point(0.6, 0.0, 0.0),
            point(1.0, 0.0, -0.5),
            point(1.0, 0.0, 0.5),
        ],
    },
    Arena {
        name: "pinwheel",
        tower: Some(0.12),
        ahead: &[],
        between: &[
            point(0.55, 0.0, -0.4),
            point(0.55, 1.5, 0.3),
            point(0.55, 0.2, 0.3),
        ],
    },
    Arena {
        name: "bunkers",
        tower: None,
        ahead: &[
            point(1.0, -2.9, 0.0),
            point(1.0, -2.4, -0.6),
            point(1.0, -2.4, 0.6),
        ],
        between: &[],
    },
];

/// The outer wall for a number of seats: a regular polygon, with a side behind each start.
struct Ring {
    sectors: usize,
    /// From the centre to the middle of a side.
    depth: f64,
    /// From the centre to a corner, rounded up.
    radius: f64,
}

impl Arena {
    pub fn field(&self, seats: usize) -> Battlefield {
        let ring = Ring::new(seats);
        let mut obstacles = Vec::new();
        obstacles.extend(self.tower.and_then(|share| ring.regular_polygon(share)));
        for (corners, offset) in [(self.ahead, 0.0), (self.between, 0.5)] {
            for sector in 0..ring.sectors {
                obstacles.extend(ring.polygon(sector as f64 + offset, corners));
            }
        }
        let outline = ring
            .regular_polygon(1.0)
            .expect("a regular polygon is convex");
        let side = (2.0 * ring.radius) as i64 * CORNER;
        Battlefield::new(Vector { x: side, y: side }, outline, obstacles)
    }

    /// `heading` is the first tank's. The others are turned with their sectors.
    pub fn starts(seats: usize, heading: i64) -> Vec<Start> {
        let ring = Ring::new(seats);
        let start = |seat: usize| {
            let sector = seat * ring.sectors / seats;
            Start {
                position: ring.place(sector as f64, point(1.0, -START_DEPTH, 0.0)) * CORNER_STEP,
                heading: (heading + TURN * seat as i64 / seats as i64) % TURN,
            }
        };
        (0..seats).map(start).collect()
    }
}

impl Ring {
    fn new(seats: usize) -> Self {
        let sectors = FEWEST_SECTORS.next_multiple_of(seats);
        let depth = 2.2 + 0.55 * sectors as f64;
        Self {
            sectors,
            depth,
            radius: (depth / libm::cos(PI / sectors as f64)).ceil(),
        }
    }

    /// The outer wall, scaled by `share` about the centre.
    fn regular_polygon(&self, share: f64) -> Option<Polygon> {
        let corner = point(share / libm::cos(PI / self.sectors as f64), 0.0, 0.0);
        let corners = (0..self.sectors).map(|sector| self.place(sector as f64 + 0.5, corner));
        Polygon::new(corners.collect())
    }

    /// `None` if there are no corners.
    fn polygon(&self, sector: f64, corners: &[SectorPoint]) -> Option<Polygon> {
        let corners = corners.iter().map(|&corner| self.place(sector, corner));
        Polygon::new(corners.collect())
    }

    /// Turns a point into a sector, and rounds it to the grid of corners.
    fn place(&self, sector: f64, point: SectorPoint) -> Vector {
        let (sin, cos) = libm::sincos(TAU * sector / self.sectors as f64);
        let out = point.share * self.depth + point.outward;
        let on_grid =
            |offset: f64| ((self.radius + offset) * CORNER as f64).round_ties_even() as i64;
        Vector {
            x: on_grid(out * cos - point.sideways * sin),
            y: on_grid(out * sin + point.sideways * cos),
        }
    }
}

impl FromStr for &'static Arena {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = || ARENAS.each_ref().map(|arena| arena.name).join(", ");
        ARENAS
            .iter()
            .find(|arena| arena.name == name)
            .ok_or_else(|| format!("the arenas are {}", names()))
    }
}

impl fmt::Display for Arena {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
