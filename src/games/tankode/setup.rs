//! Tankode's settings, checked so that every seed gives a battle that can be fought.

use std::sync::Arc;

use matchline_protocol::Name;

use super::arena::{ARENAS, Arena};
use super::battle::{Battle, BattleSettings};
use super::field::{Battlefield, Polygon, Start};
use super::geometry::Vector;
use super::setting_values::{FieldSize, MOST_CORNERS, Obstacle, SemicolonList};
use super::steps::Steps;
use super::units::{CHARGE, CORNER, POSITION, TICKS_PER_SECOND, TURN};
use super::{guide, referee};
use crate::games::{
    Configured, Draft, Guide, Random, Referee, SettingError, SettingsReader, Setup,
};

const MOST_TICKS: u32 = 600 * TICKS_PER_SECOND;

pub struct Tankode {
    battle_settings: BattleSettings,
    seats: usize,
    ground: Ground,
}

/// Where a battle is fought, as far as the settings decide it.
enum Ground {
    /// `None` leaves the arena to the seed.
    Arena(Option<&'static Arena>),
    FixedStarts {
        field: Arc<Battlefield>,
        starts: Vec<Start>,
    },
    /// The seed picks the starts from `places`.
    RandomStarts {
        field: Arc<Battlefield>,
        places: Vec<Vector>,
    },
}

/// The settings as they were given. No field is laid out yet.
pub struct TankodeDraft {
    battle_settings: BattleSettings,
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
            let why = "give the charge gained in a tick, from 0 to 1, such as 1/60";
            return Err(settings.refuse("charge", why));
        }
        let ticks = settings.number("ticks", 12_000, 1..=MOST_TICKS)?;
        let idle = settings.number("idle", 2400, 0..=MOST_TICKS)?;
        let arena = settings.optional::<&Arena>("arena")?;
        let size = settings.optional::<FieldSize>("field")?;
        let obstacles = settings.optional::<SemicolonList<Obstacle>>("obstacles")?;
        let starts = settings
            .optional::<SemicolonList<Start>>("start")?
            .map(|starts| starts.0);
        let is_custom = size.is_some() || obstacles.is_some();
        let obstacles: Vec<_> = obstacles
            .into_iter()
            .flat_map(|list| list.0)
            .map(|obstacle| obstacle.0)
            .collect();
        let corners: usize = obstacles
            .iter()
            .map(|obstacle| obstacle.corners().len())
            .sum();
        if corners > MOST_CORNERS {
            let why = format!("they may have {MOST_CORNERS} corners in all");
            return Err(settings.refuse("obstacles", why));
        }
        let layout = match arena {
            Some(_) if is_custom => {
                let why = "give an arena, or a field and obstacles, not both";
                return Err(settings.refuse("arena", why));
            }
            Some(arena) => Layout::Arena(arena),
            None if !is_custom && starts.is_none() => Layout::AnyArena,
            None => {
                let FieldSize(size) =
                    settings.or("field", FieldSize(Vector { x: 12, y: 8 } * CORNER))?;
                Layout::Rectangle { size, obstacles }
            }
        };
        Ok(Self {
            battle_settings: BattleSettings {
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
            battle_settings: self.battle_settings,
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
            Ground::FixedStarts { field, starts } => (field.clone(), starts.clone()),
            Ground::RandomStarts { field, places } => {
                let starts = scatter(places.clone(), self.seats, &mut random);
                (field.clone(), starts)
            }
            Ground::Arena(arena) => {
                let drawn = Random::new(seed, "arena").below(ARENAS.len());
                let arena = arena.unwrap_or(&ARENAS[drawn]);
                let mut starts = Arena::starts(self.seats, random_heading(&mut random));
                random.shuffle(&mut starts);
                (Arc::new(arena.field(self.seats)), starts)
            }
        };
        Battle::new(field, &starts, self.battle_settings)
    }
}

impl Setup for Tankode {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee> {
        Box::new(referee::Match::new(players, self.battle(seed)))
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(guide::TankodeGuide::new(self.battle_settings))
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
            Layout::Rectangle { size, obstacles } => Battlefield::rectangle(size, obstacles),
        });
        if let Some(starts) = starts {
            check_starts(&field, &starts, seats).map_err(|why| settings.refuse("start", why))?;
            return Ok(Self::FixedStarts { field, starts });
        }
        let places = field.free_places();
        if places.len() < seats {
            let room = places.len();
            let why = format!(
                "there is room for {room} of {seats} tanks; enlarge the field, clear it, or give \
                 start"
            );
            let key = if field.obstacles.is_empty() {
                "field"
            } else {
                "obstacles"
            };
            return Err(settings.refuse(key, why));
        }
        Ok(Self::RandomStarts { field, places })
    }
}

fn check_starts(field: &Battlefield, starts: &[Start], seats: usize) -> Result<(), String> {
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
        let touches = |other: &Start| other.position.is_within(POSITION, *position);
        if let Some(other) = starts[..seat].iter().position(touches) {
            return Err(format!(
                "seats {other} and {seat} would touch; keep them more than 1 apart"
            ));
        }
    }
    Ok(())
}

/// For each tank, draws four places and takes the one that is farthest from the earlier tanks.
fn scatter(mut places: Vec<Vector>, seats: usize, random: &mut Random) -> Vec<Start> {
    let mut starts: Vec<Start> = Vec::new();
    while starts.len() < seats {
        let distance_to_nearest = |&index: &usize| {
            starts
                .iter()
                .map(|start| start.position - places[index])
                .map(|gap| gap.x.abs() + gap.y.abs())
                .min()
        };
        let index = (0..4)
            .map(|_| random.below(places.len()))
            .max_by_key(distance_to_nearest)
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
