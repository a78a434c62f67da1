//! One tank, and what an order does to it.

use super::field::Start;
use super::geometry::{Vector, direction};
use super::ratio::Ratio;
use super::units::{CHARGE, DIRECTION, LIFE, POSITION, RADIUS, SPEED, within_turn};

/// Full acceleration, in steps of speed.
pub const ACCELERATION: i64 = SPEED / 120;
const COOLDOWN_TICKS: u8 = 20;

#[derive(Clone, Debug)]
pub struct Tank {
    pub position: Vector,
    pub speed: i64,
    pub heading: i64,
    /// The direction of `heading`, cached because it is read more often than it changes.
    facing: Vector,
    /// Relative to the body.
    pub turret: i64,
    /// Relative to the turret.
    pub radar: i64,
    pub radar_direction: Vector,
    pub life: i64,
    pub charge: i64,
    /// Ticks until the gun can fire.
    cooldown_ticks: u8,
    /// The tick in which the tank was destroyed.
    pub destroyed_at: Option<u32>,
}

/// One tick's order, with each value clamped and rounded to its grid. `body` is still a ratio,
/// because the body's largest turn depends on the speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TankOrder {
    pub accel: i64,
    pub body: Ratio,
    pub turret: i64,
    pub radar: i64,
    pub shoot: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Bullet {
    pub position: Vector,
    pub step: Vector,
    pub charge: i64,
    /// The seat that fired it. This only sets its colour, since a bullet hurts its owner too.
    pub owner: usize,
}

impl TankOrder {
    pub const NONE: Self = Self {
        accel: 0,
        body: Ratio::new(0, 1),
        turret: 0,
        radar: 0,
        shoot: 0,
    };
}

impl Tank {
    pub fn new(Start { position, heading }: Start) -> Self {
        let facing = direction(heading);
        Self {
            position,
            speed: 0,
            heading,
            facing,
            turret: 0,
            radar: 0,
            radar_direction: facing,
            life: LIFE,
            charge: 0,
            cooldown_ticks: 0,
            destroyed_at: None,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.destroyed_at.is_none()
    }

    pub fn next_position(&self) -> Vector {
        self.position + self.facing * self.speed
    }

    /// Whether this tank's next move would take it into the other.
    pub fn rams(&self, other: &Self) -> bool {
        let next = self.next_position();
        let other_next = other.next_position();
        self.speed != 0
            && next.is_within(POSITION, other_next)
            && (next.is_within(POSITION, other.position)
                || !other_next.is_within(POSITION, self.position))
    }

    pub fn turret_angle(&self) -> i64 {
        self.heading + self.turret
    }

    pub fn radar_angle(&self) -> i64 {
        self.turret_angle() + self.radar
    }

    /// How far the body can turn in this tick.
    pub fn most_body_turn(&self) -> i64 {
        2 * SPEED - self.speed.abs()
    }

    pub fn hurt(&mut self, damage: i64) {
        self.life = (self.life - damage).max(0);
    }

    pub fn recover(&mut self, charge: i64) {
        self.charge = (self.charge + charge).min(CHARGE);
        self.cooldown_ticks = self.cooldown_ticks.saturating_sub(1);
    }

    pub fn apply_order(&mut self, order: &TankOrder) -> Option<Bullet> {
        self.position = self.next_position();
        let body_turn = order.body.nearest(self.most_body_turn());
        let brakes = order.accel * self.speed < 0 && self.speed.abs() > ACCELERATION;
        let speed_change = if brakes { 2 * order.accel } else { order.accel };
        self.speed = (self.speed + speed_change).clamp(-SPEED, SPEED);
        let can_fire = (1..=self.charge).contains(&order.shoot) && self.cooldown_ticks == 0;
        let bullet = can_fire.then(|| self.fire(order.shoot));
        if body_turn != 0 {
            self.heading = within_turn(self.heading + body_turn);
            self.facing = direction(self.heading);
        }
        self.turret = within_turn(self.turret + order.turret);
        self.radar = within_turn(self.radar + order.radar);
        self.radar_direction = direction(self.radar_angle());
        bullet
    }

    fn fire(&mut self, charge: i64) -> Bullet {
        self.charge -= charge;
        self.cooldown_ticks = COOLDOWN_TICKS;
        let aim = direction(self.turret_angle());
        // A bullet with more charge is slower.
        let speed = POSITION / 12 - POSITION / 30 / CHARGE * charge;
        let step = aim * (speed / DIRECTION);
        Bullet {
            position: self.position + aim * (RADIUS / DIRECTION) + step,
            step,
            charge,
            owner: 0,
        }
    }
}
