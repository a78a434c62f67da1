//! Finds, tracks and shoots at an enemy, from a seat's lines alone. The strong bot and the guide
//! for people share it.

use std::f64::consts::TAU;

use super::field::Start;
use super::geometry::Vector;
use super::lines::Status;
use super::ratio::Ratio;
use super::tank::{ACCELERATION, Order, Tank};
use super::units::{
    CHARGE, DIRECTION, MOST_RADAR_TURN, MOST_TURRET_TURN, POSITION, TURN, turn_between,
};

/// Fine enough not to step over a tank twelve units away, and no divisor of a turn, so that gaps do
/// not recur.
const SWEEP: i64 = TURN * 4 / 353;
/// The radar probes this far to the sides of where the target should be. Misses pull the estimate
/// to the centre.
const PROBES: [f64; 4] = [0.0, 0.42, 0.0, -0.42];
/// How much of a surprise goes into the target's position, and how much into its velocity.
const POSITION_GAIN: f64 = 0.25;
const VELOCITY_GAIN: f64 = 0.008;
const TICKS_UNTIL_LOST: u32 = 16;
/// Of a full shot, in units a tick.
const BULLET_SPEED: f64 = 0.05;

/// In units.
pub type Point = [f64; 2];

pub struct Gunner {
    /// The own tank by dead reckoning, in a frame that began at its start.
    pub tank: Tank,
    target: Option<Target>,
    ticks: usize,
}

struct Target {
    position: Point,
    velocity: Point,
    unseen: u32,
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

    /// Begins a tick. `charge` is what a tick brings.
    pub fn observe(&mut self, status: &Status, charge: i64) {
        self.tank.life = status.life;
        self.tank.speed = status.speed;
        self.ticks += 1;
        self.tank.recover(charge);
        if let Some(target) = &mut self.target {
            target.position = [0, 1].map(|axis| target.position[axis] + target.velocity[axis]);
            target.unseen += 1;
        }
        if self
            .target
            .as_ref()
            .is_some_and(|target| target.unseen > TICKS_UNTIL_LOST)
        {
            self.target = None;
        }
        let Some(seen) = status
            .sighting
            .enemy
            .map(|reading| self.along_radar(reading, 0.4))
        else {
            return;
        };
        let is_another_tank = self
            .target
            .as_ref()
            .is_some_and(|target| distance(target.position, seen) > 1.5);
        if is_another_tank {
            self.target = None;
        }
        let target = self.target.get_or_insert(Target {
            position: seen,
            velocity: [0.0; 2],
            unseen: 0,
        });
        for (axis, seen) in seen.into_iter().enumerate() {
            let surprise = seen - target.position[axis];
            target.position[axis] += POSITION_GAIN * surprise;
            target.velocity[axis] =
                (target.velocity[axis] + VELOCITY_GAIN * surprise).clamp(-1.0 / 60.0, 1.0 / 60.0);
        }
        target.unseen = 0;
    }

    /// The point `beyond` units past a reading.
    pub fn along_radar(&self, reading: i64, beyond: f64) -> Point {
        let Vector { x, y } = self.tank.beam;
        let [own_x, own_y] = self.position();
        let scale = (reading as f64 / DIRECTION as f64 + 0.5 + beyond) / DIRECTION as f64;
        [own_x + x as f64 * scale, own_y + y as f64 * scale]
    }

    pub fn position(&self) -> Point {
        [self.tank.position.x, self.tank.position.y].map(|steps| steps as f64 / POSITION as f64)
    }

    /// The angle and the distance to the enemy that is being tracked.
    pub fn contact(&self) -> Option<(i64, f64)> {
        self.target.as_ref().map(|target| {
            (
                self.bearing(target.position),
                distance(self.position(), target.position),
            )
        })
    }

    /// An order that steers towards a speed and a heading, and leaves the rest alone.
    pub fn drive(&self, speed: i64, heading: i64) -> Order {
        let hundredths =
            (turn_between(self.tank.heading, heading) * 100 / self.tank.agility()).clamp(-100, 100);
        let wanted = speed - self.tank.speed;
        let brakes = wanted * self.tank.speed < 0 && self.tank.speed.abs() > ACCELERATION;
        let accel = (wanted / if brakes { 2 } else { 1 }).clamp(-ACCELERATION, ACCELERATION);
        Order {
            accel,
            body: Ratio::new(hundredths, 100),
            ..Order::NONE
        }
    }

    /// Adds the work of radar and turret to an order. It asks for a shot whenever one would hit.
    pub fn aim(&self, order: Order) -> Order {
        let (Some(target), Some((bearing, range))) = (&self.target, self.contact()) else {
            return Order {
                radar: SWEEP - order.body.nearest(self.tank.agility()),
                ..order
            };
        };
        let sideways = |units: f64| (libm::atan2(units, range) / TAU * TURN as f64) as i64;
        let flight = (range - 1.0).max(0.0) / BULLET_SPEED;
        let lead =
            self.bearing([0, 1].map(|axis| target.position[axis] + target.velocity[axis] * flight));
        let body = order.body.nearest(self.tank.agility());
        let off_target = turn_between(self.tank.turret_angle(), lead);
        let turret = (off_target - body).clamp(-MOST_TURRET_TURN, MOST_TURRET_TURN);
        let probe = bearing + sideways(PROBES[self.ticks % PROBES.len()]);
        let radar = turn_between(self.tank.radar_angle() + body + turret, probe)
            .clamp(-MOST_RADAR_TURN, MOST_RADAR_TURN);
        Order {
            turret,
            radar,
            shoot: if off_target.abs() < sideways(0.25) {
                CHARGE
            } else {
                0
            },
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
