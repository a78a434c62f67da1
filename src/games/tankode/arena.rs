//! The named arenas.
//!
//! An arena is one sector, repeated around a centre, in a number of copies that the seats divide.
//! So for any number of tanks, each start sees the same arena and the same neighbours, to within
//! the rounding of a corner.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::str::FromStr;

use super::field::{Field, Polygon, Start};
use super::geometry::{CORNER_STEP, Vector};
use super::units::{CORNER, TURN};

const FEWEST_SECTORS: usize = 6;
/// How far from the outer wall a tank starts.
const START_DEPTH: f64 = 1.4;

/// A corner of an obstacle: how far out, as a share of the way to the outer wall, and then how many
/// units outward and sideways from there.
type Corner = (f64, f64, f64);

pub struct Arena {
    name: &'static str,
    /// The radius of a central tower, as a share of the arena's.
    tower: Option<f64>,
    /// Repeated in every sector: on the line of its start, or between two such lines.
    ahead: &'static [Corner],
    between: &'static [Corner],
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
            (0.6, -0.6, 0.0),
            (0.6, 0.0, -0.45),
            (0.6, 0.6, 0.0),
            (0.6, 0.0, 0.45),
        ],
    },
    Arena {
        name: "spokes",
        tower: None,
        ahead: &[],
        between: &[(0.6, 0.0, 0.0), (1.0, 0.0, -0.5), (1.0, 0.0, 0.5)],
    },
    Arena {
        name: "pinwheel",
        tower: Some(0.12),
        ahead: &[],
        between: &[(0.55, 0.0, -0.4), (0.55, 1.5, 0.3), (0.55, 0.2, 0.3)],
    },
    Arena {
        name: "bunkers",
        tower: None,
        ahead: &[(1.0, -2.9, 0.0), (1.0, -2.4, -0.6), (1.0, -2.4, 0.6)],
        between: &[],
    },
];

/// The outer wall for a number of seats: a regular polygon, with a side behind each start.
struct Ring {
    sectors: usize,
    /// From the centre to the middle of a side.
    depth: f64,
    /// From the centre to a corner, rounded up.
    reach: f64,
}

impl Arena {
    pub fn field(&self, seats: usize) -> Field {
        let ring = Ring::new(seats);
        let regular = |share: f64| {
            let corner = |sector| {
                ring.place(
                    sector as f64 + 0.5,
                    (share / libm::cos(PI / ring.sectors as f64), 0.0, 0.0),
                )
            };
            Polygon::new((0..ring.sectors).map(corner).collect())
        };
        let repeated = |corners: &'static [Corner], offset: f64| {
            let ring = &ring;
            (0..ring.sectors).filter_map(move |sector| {
                Polygon::new(
                    corners
                        .iter()
                        .map(|&corner| ring.place(sector as f64 + offset, corner))
                        .collect(),
                )
            })
        };
        let obstacles = self
            .tower
            .and_then(regular)
            .into_iter()
            .chain(repeated(self.ahead, 0.0))
            .chain(repeated(self.between, 0.5));
        let side = (2.0 * ring.reach) as i64 * CORNER;
        Field::new(
            Vector { x: side, y: side },
            regular(1.0).expect("a regular polygon is convex"),
            obstacles.collect(),
        )
    }

    /// `heading` is the first tank's. The others are turned with their sectors.
    pub fn starts(seats: usize, heading: i64) -> Vec<Start> {
        let ring = Ring::new(seats);
        let start = |seat: usize| Start {
            position: ring.place(
                (seat * ring.sectors / seats) as f64,
                (1.0, -START_DEPTH, 0.0),
            ) * CORNER_STEP,
            heading: (heading + TURN * seat as i64 / seats as i64) % TURN,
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
            reach: (depth / libm::cos(PI / sectors as f64)).ceil(),
        }
    }

    fn place(&self, sector: f64, (share, outward, sideways): Corner) -> Vector {
        let (sin, cos) = libm::sincos(TAU * sector / self.sectors as f64);
        let out = share * self.depth + outward;
        let on_grid =
            |offset: f64| ((self.reach + offset) * CORNER as f64).round_ties_even() as i64;
        Vector {
            x: on_grid(out * cos - sideways * sin),
            y: on_grid(out * sin + sideways * cos),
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
