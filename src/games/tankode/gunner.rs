//! Finds, tracks and shoots at an enemy, from a seat's lines alone. The strong bot and the guide
//! for people share it.

use std::f64::consts::TAU;

use super::field::Start;
use super::geometry::Vector;
use super::lines::TankStatus;
use super::ratio::Ratio;
use super::tank::{ACCELERATION, Tank, TankOrder};
use super::units::{
    CHARGE, DIRECTION, MOST_RADAR_TURN, MOST_TURRET_TURN, POSITION, TURN, turn_between,
};

/// How far the radar turns in a tick while it searches. The step is too small to miss a tank twelve
/// units away, and does not divide a turn, so each sweep covers the gaps of the last.
const SWEEP: i64 = TURN * 4 / 353;
/// The radar probes this far to the sides of where the target should be. Misses pull the estimate
/// to the centre.
const PROBES: [f64; 4] = [0.0, 0.42, 0.0, -0.42];
/// The share of a prediction's error that corrects the target's position, and the share that
/// corrects its velocity.
const POSITION_GAIN: f64 = 0.25;
const VELOCITY_GAIN: f64 = 0.008;
const TICKS_UNTIL_LOST: u32 = 16;
/// The speed of a full shot, in units a tick.
const BULLET_SPEED: f64 = 0.05;

/// `[x, y]`, in units.
pub type Point = [f64; 2];

pub struct Gunner {
    /// The bot's own tank, by dead reckoning, in coordinates that are relative to its start.
    pub tank: Tank,
    target: Option<TrackedEnemy>,
    ticks: usize,
}

struct TrackedEnemy {
    position: Point,
    velocity: Point,
    ticks_unseen: u32,
}

/// Where the tracked enemy is, as seen from the bot's own tank.
#[derive(Clone, Copy)]
pub struct RadarContact {
    pub bearing: i64,
    /// In units.
    pub range: f64,
}

impl Gunner {
    pub fn new() -> Self {
        Self {
            tank: Tank::new(Start {
                position: Vector::default(),
                heading: 0,
            }),
            target: None,
            ticks: 0,
        }
    }

    /// Begins a tick. `charge` is the charge gained in each tick.
    pub fn observe(&mut self, status: &TankStatus, charge: i64) {
        self.tank.life = status.life;
        self.tank.speed = status.speed;
        self.ticks += 1;
        self.tank.recover(charge);
        if let Some(target) = &mut self.target {
            target.position = [0, 1].map(|axis| target.position[axis] + target.velocity[axis]);
            target.ticks_unseen += 1;
        }
        self.target
            .take_if(|target| target.ticks_unseen > TICKS_UNTIL_LOST);
        if let Some(reading) = status.sighting.enemy {
            self.track(self.along_radar(reading, 0.4));
        }
    }

    /// Corrects the estimate of the target with a point at which an enemy was seen.
    fn track(&mut self, seen: Point) {
        // A sighting that is far from the estimate is of another tank.
        self.target
            .take_if(|target| distance(target.position, seen) > 1.5);
        let target = self.target.get_or_insert(TrackedEnemy {
            position: seen,
            velocity: [0.0; 2],
            ticks_unseen: 0,
        });
        for (axis, seen) in seen.into_iter().enumerate() {
            let error = seen - target.position[axis];
            target.position[axis] += POSITION_GAIN * error;
            target.velocity[axis] =
                (target.velocity[axis] + VELOCITY_GAIN * error).clamp(-1.0 / 60.0, 1.0 / 60.0);
        }
        target.ticks_unseen = 0;
    }

    /// The point `beyond` units past a reading.
    pub fn along_radar(&self, reading: i64, beyond: f64) -> Point {
        let Vector { x, y } = self.tank.radar_direction;
        let [own_x, own_y] = self.position();
        let scale = (reading as f64 / DIRECTION as f64 + 0.5 + beyond) / DIRECTION as f64;
        [own_x + x as f64 * scale, own_y + y as f64 * scale]
    }

    pub fn position(&self) -> Point {
        [self.tank.position.x, self.tank.position.y].map(|steps| steps as f64 / POSITION as f64)
    }

    /// `None` if no enemy is being tracked.
    pub fn contact(&self) -> Option<RadarContact> {
        let target = self.target.as_ref()?;
        Some(RadarContact {
            bearing: self.bearing(target.position),
            range: distance(self.position(), target.position),
        })
    }

    /// An order that steers towards a speed and a heading, and leaves the rest alone.
    pub fn drive(&self, speed: i64, heading: i64) -> TankOrder {
        let turn = turn_between(self.tank.heading, heading);
        let hundredths = (turn * 100 / self.tank.most_body_turn()).clamp(-100, 100);
        let wanted = speed - self.tank.speed;
        let brakes = wanted * self.tank.speed < 0 && self.tank.speed.abs() > ACCELERATION;
        let effect = if brakes { 2 } else { 1 };
        let accel = (wanted / effect).clamp(-ACCELERATION, ACCELERATION);
        TankOrder {
            accel,
            body: Ratio::new(hundredths, 100),
            ..TankOrder::NONE
        }
    }

    /// Fills in the radar, turret and shot of an order. It asks for a shot whenever one would hit.
    pub fn aim(&self, order: TankOrder) -> TankOrder {
        let (Some(target), Some(RadarContact { bearing, range })) = (&self.target, self.contact())
        else {
            return TankOrder {
                radar: SWEEP - order.body.nearest(self.tank.most_body_turn()),
                ..order
            };
        };
        let sideways = |units: f64| (libm::atan2(units, range) / TAU * TURN as f64) as i64;
        let flight = (range - 1.0).max(0.0) / BULLET_SPEED;
        let predicted = [0, 1].map(|axis| target.position[axis] + target.velocity[axis] * flight);
        let lead = self.bearing(predicted);
        let body = order.body.nearest(self.tank.most_body_turn());
        let off_target = turn_between(self.tank.turret_angle(), lead);
        let turret = (off_target - body).clamp(-MOST_TURRET_TURN, MOST_TURRET_TURN);
        let probe = bearing + sideways(PROBES[self.ticks % PROBES.len()]);
        let radar = turn_between(self.tank.radar_angle() + body + turret, probe)
            .clamp(-MOST_RADAR_TURN, MOST_RADAR_TURN);
        let would_hit = off_target.abs() < sideways(0.25);
        TankOrder {
            turret,
            radar,
            shoot: if would_hit { CHARGE } else { 0 },
            ..order
        }
    }

    fn bearing(&self, [x, y]: Point) -> i64 {
        let [own_x, own_y] = self.position();
        (libm::atan2(own_x - x, y - own_y) / TAU * TURN as f64) as i64
    }
}

fn distance(from: Point, to: Point) -> f64 {
    libm::hypot(to[0] - from[0], to[1] - from[1])
}
