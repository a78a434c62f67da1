//! Tankode's settings, checked so that every seed gives a battle that can be fought.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use matchline_protocol::Name;

use super::arena::{ARENAS, Arena};
use super::battle::{Battle, Limits};
use super::field::{Field, Polygon, Start};
use super::geometry::Vector;
use super::steps::Steps;
use super::units::{CHARGE, CORNER, POSITION, TICKS_PER_SECOND, TURN};
use super::{guide, referee};
use crate::games::{
    Configured, Draft, Guide, Random, Referee, SettingError, SettingsReader, Setup,
};

const LARGEST_FIELD: i64 = 64;
const MOST_OBSTACLES: usize = 32;
/// In all obstacles together. It bounds the work in a tick, and the length of the `@start` line.
const MOST_CORNERS: usize = 120;
const MOST_TICKS: u32 = 600 * TICKS_PER_SECOND;

pub struct Tankode {
    limits: Limits,
    seats: usize,
    ground: Ground,
}

enum Ground {
    /// `None` leaves the arena to the seed.
    Arena(Option<&'static Arena>),
    Fixed(Arc<Field>, Vec<Start>),
    /// With the places from which the seed picks the starts.
    Open(Arc<Field>, Vec<Vector>),
}

/// The settings as they were given. No field is laid out yet.
pub struct TankodeDraft {
    limits: Limits,
    seats: usize,
    layout: Layout,
    starts: Option<Vec<Start>>,
}

enum Layout {
    /// The seed picks an arena, and the starts in it.
    AnyArena,
    Arena(&'static Arena),
    Rectangle {
        size: Vector,
        obstacles: Vec<Polygon>,
    },
}

pub fn configure(settings: &mut SettingsReader, seats: usize) -> Configured {
    Ok(Box::new(TankodeDraft::read(settings, seats)?))
}

impl TankodeDraft {
    pub fn read(settings: &mut SettingsReader, seats: usize) -> Result<Self, SettingError> {
        let Steps::<CHARGE>(charge) = settings.or("charge", Steps(CHARGE / 60))?;
        if !(0..=CHARGE).contains(&charge) {
            return Err(settings.refuse(
                "charge",
                "give the charge gained in a tick, from 0 to 1, such as 1/60",
            ));
        }
        let ticks = settings.number("ticks", 12_000, 1..=MOST_TICKS)?;
        let idle = settings.number("idle", 2400, 0..=MOST_TICKS)?;
        let arena = settings.optional::<&Arena>("arena")?;
        let size = settings.optional::<Size>("field")?;
        let obstacles = settings.optional::<Groups<Obstacle>>("obstacles")?;
        let starts = settings
            .optional::<Groups<Start>>("start")?
            .map(|starts| starts.0);
        let is_custom = size.is_some() || obstacles.is_some();
        let obstacles: Vec<_> = obstacles
            .into_iter()
            .flat_map(|groups| groups.0)
            .map(|obstacle| obstacle.0)
            .collect();
        let corners: usize = obstacles
            .iter()
            .map(|obstacle| obstacle.corners().len())
            .sum();
        if corners > MOST_CORNERS {
            return Err(settings.refuse(
                "obstacles",
                format!("they may have {MOST_CORNERS} corners in all"),
            ));
        }
        let layout = match arena {
            Some(_) if is_custom => {
                return Err(
                    settings.refuse("arena", "give an arena, or a field and obstacles, not both")
                );
            }
            Some(arena) => Layout::Arena(arena),
            None if !is_custom && starts.is_none() => Layout::AnyArena,
            None => {
                let Size(size) = settings.or("field", Size(Vector { x: 12, y: 8 } * CORNER))?;
                Layout::Rectangle { size, obstacles }
            }
        };
        Ok(Self {
            limits: Limits {
                charge,
                ticks,
                idle,
            },
            seats,
            layout,
            starts,
        })
    }

    pub fn lay_out(self, settings: &SettingsReader) -> Result<Tankode, SettingError> {
        let ground = Ground::lay_out(self.layout, self.starts, self.seats, settings)?;
        Ok(Tankode {
            limits: self.limits,
            seats: self.seats,
            ground,
        })
    }
}

impl Draft for TankodeDraft {
    fn build(self: Box<Self>, settings: &SettingsReader) -> Result<Box<dyn Setup>, SettingError> {
        Ok(Box::new(self.lay_out(settings)?))
    }
}

impl Tankode {
    pub fn battle(&self, seed: u64) -> Battle {
        let mut random = Random::new(seed, "starts");
        let (field, starts) = match &self.ground {
            Ground::Fixed(field, starts) => (field.clone(), starts.clone()),
            Ground::Open(field, places) => (
                field.clone(),
                scatter(places.clone(), self.seats, &mut random),
            ),
            Ground::Arena(arena) => {
                let arena =
                    arena.unwrap_or(&ARENAS[Random::new(seed, "arena").below(ARENAS.len())]);
                let mut starts = Arena::starts(self.seats, random_heading(&mut random));
                random.shuffle(&mut starts);
                (Arc::new(arena.field(self.seats)), starts)
            }
        };
        Battle::new(field, &starts, self.limits)
    }
}

impl Setup for Tankode {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee> {
        Box::new(referee::Match::new(players, self.battle(seed)))
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(guide::TankodeGuide::new(self.limits))
    }
}

impl Ground {
    fn lay_out(
        layout: Layout,
        starts: Option<Vec<Start>>,
        seats: usize,
        settings: &SettingsReader,
    ) -> Result<Self, SettingError> {
        let field = Arc::new(match layout {
            Layout::AnyArena => return Ok(Self::Arena(None)),
            Layout::Arena(arena) if starts.is_none() => return Ok(Self::Arena(Some(arena))),
            Layout::Arena(arena) => arena.field(seats),
            Layout::Rectangle { size, obstacles } => Field::rectangle(size, obstacles),
        });
        if let Some(starts) = starts {
            check_starts(&field, &starts, seats).map_err(|why| settings.refuse("start", why))?;
            return Ok(Self::Fixed(field, starts));
        }
        let places = field.free_places();
        if places.len() < seats {
            let room = places.len();
            let why = format!(
                "there is room for {room} of {seats} tanks; enlarge the field, clear it, or give \
                 start"
            );
            return Err(settings.refuse(
                if field.obstacles.is_empty() {
                    "field"
                } else {
                    "obstacles"
                },
                why,
            ));
        }
        Ok(Self::Open(field, places))
    }
}

fn check_starts(field: &Field, starts: &[Start], seats: usize) -> Result<(), String> {
    if starts.len() != seats {
        return Err(format!(
            "seats is {seats}, so it needs {seats} parts, not {}",
            starts.len()
        ));
    }
    for (seat, Start { position, .. }) in starts.iter().enumerate() {
        if !field.has_room_at(*position) {
            return Err(format!(
                "seat {seat} would be outside the field, in an obstacle or within 1/2 of a wall"
            ));
        }
        if let Some(other) = starts[..seat]
            .iter()
            .position(|other| other.position.is_within(POSITION, *position))
        {
            return Err(format!(
                "seats {other} and {seat} would touch; keep them more than 1 apart"
            ));
        }
    }
    Ok(())
}

/// Each tank takes the loneliest of a few places drawn by lot.
fn scatter(mut places: Vec<Vector>, seats: usize, random: &mut Random) -> Vec<Start> {
    let mut starts: Vec<Start> = Vec::new();
    while starts.len() < seats {
        let loneliness = |&index: &usize| {
            starts
                .iter()
                .map(|start| start.position - places[index])
                .map(|gap| gap.x.abs() + gap.y.abs())
                .min()
        };
        let index = (0..4)
            .map(|_| random.below(places.len()))
            .max_by_key(loneliness)
            .unwrap_or_default();
        starts.push(Start {
            position: places.swap_remove(index),
            heading: random_heading(random),
        });
    }
    random.shuffle(&mut starts);
    starts
}

fn random_heading(random: &mut Random) -> i64 {
    random.below(360) as i64 * (TURN / 360)
}

fn coordinate<const STEPS: i64>(text: &str) -> Result<i64, String> {
    let Steps::<STEPS>(steps) = text.parse().map_err(|why| format!("{why}"))?;
    let is_inside = (0..=LARGEST_FIELD * STEPS).contains(&steps);
    is_inside.then_some(steps).ok_or(format!(
        "sizes and coordinates go from 0 to {LARGEST_FIELD}"
    ))
}

struct Size(Vector);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (width, height) = text
            .split_once('x')
            .ok_or("write WIDTHxHEIGHT, such as 12x8")?;
        Ok(Self(Vector {
            x: coordinate::<CORNER>(width)?,
            y: coordinate::<CORNER>(height)?,
        }))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}x{}",
            Steps::<CORNER>(self.0.x),
            Steps::<CORNER>(self.0.y)
        )
    }
}

struct Obstacle(Polygon);

impl FromStr for Obstacle {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split(',')
            .map(coordinate::<CORNER>)
            .collect::<Result<Vec<_>, _>>()?;
        let (pairs @ [_, _, _, ..], []) = numbers.as_chunks() else {
            return Err("write x,y for each of three or more corners".into());
        };
        if pairs.len() > MOST_CORNERS {
            return Err(format!("obstacles may have {MOST_CORNERS} corners in all"));
        }
        let polygon = Polygon::new(pairs.iter().map(|&[x, y]| Vector { x, y }).collect());
        polygon.map(Self).ok_or(
            "it is concave or flat; build such shapes from convex ones, which may overlap".into(),
        )
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = self
            .0
            .corners()
            .iter()
            .flat_map(|corner| [corner.x, corner.y]);
        f.write_str(
            &numbers
                .map(|steps| Steps::<CORNER>(steps).to_string())
                .collect::<Vec<_>>()
                .join(","),
        )
    }
}

impl FromStr for Start {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [x, y, heading] = text.split(',').collect::<Vec<_>>()[..] else {
            return Err("write x,y,heading".into());
        };
        let Steps::<TURN>(heading) = heading.parse().map_err(|why| format!("{why}"))?;
        if heading.abs() > 2 * TURN {
            return Err("a heading is in turns, not degrees: 0 is +y, and 1/4 is -x".into());
        }
        let position = Vector {
            x: coordinate::<POSITION>(x)?,
            y: coordinate::<POSITION>(y)?,
        };
        Ok(Self {
            position,
            heading: heading.rem_euclid(TURN),
        })
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = [self.position.x, self.position.y].map(Steps::<POSITION>);
        write!(f, "{x},{y},{}", Steps::<TURN>(self.heading))
    }
}

/// Items with `;` between them.
struct Groups<T>(Vec<T>);

impl<T: FromStr<Err = String>> FromStr for Groups<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let items = text.trim_end_matches(';').split(';');
        if items.clone().count() > MOST_OBSTACLES {
            return Err(format!("it has more than {MOST_OBSTACLES} parts"));
        }
        let parse = |(item, number): (&str, usize)| {
            item.parse()
                .map_err(|why| format!("in part {number}, {why}"))
        };
        items
            .zip(1..)
            .map(parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl<T: fmt::Display> fmt::Display for Groups<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self
                .0
                .iter()
                .map(T::to_string)
                .collect::<Vec<_>>()
                .join(";"),
        )
    }
}
