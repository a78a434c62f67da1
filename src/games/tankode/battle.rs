//! The physics of a tick. `docs/tankode.md` states the steps in the same order.

use std::sync::Arc;

use super::field::{Field, Start};
use super::lines::Status;
use super::radar;
use super::tank::{Bullet, Order, Tank};
use super::units::{CHARGE, DIRECTION, POSITION, RADIUS, SPEED, damage};

/// The farthest that a tank goes along an axis in one tick.
const LONGEST_MOVE: i64 = SPEED * DIRECTION;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Gained in each tick.
    pub charge: i64,
    pub ticks: u32,
    /// 0 is no limit.
    pub idle: u32,
}

#[derive(Clone)]
pub struct Battle {
    pub field: Arc<Field>,
    pub tanks: Vec<Tank>,
    pub bullets: Vec<Bullet>,
    /// The tick in progress, from 1.
    pub tick: u32,
    limits: Limits,
    total_life: i64,
    idle_ticks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    LastStanding,
    TickLimit,
    IdleLimit,
}

impl Battle {
    pub fn new(field: Arc<Field>, starts: &[Start], limits: Limits) -> Self {
        let tanks: Vec<_> = starts.iter().copied().map(Tank::new).collect();
        let total_life = tanks.iter().map(|tank| tank.life).sum();
        Self {
            field,
            tanks,
            bullets: Vec::new(),
            tick: 0,
            limits,
            total_life,
            idle_ticks: 0,
        }
    }

    /// Everything that happens before the tanks are prompted.
    pub fn begin_tick(&mut self) -> Option<Ending> {
        self.tick += 1;
        self.fly_bullets();
        self.crash();
        self.ram();
        for tank in self.tanks.iter_mut().filter(|tank| tank.fell.is_none()) {
            tank.recover(self.limits.charge);
            if tank.life == 0 {
                tank.fell = Some(self.tick);
                tank.speed = 0;
            }
        }
        (self.tanks.iter().filter(|tank| tank.fell.is_none()).count() <= 1)
            .then_some(Ending::LastStanding)
    }

    pub fn status(&self, seat: usize) -> Status {
        let Tank { life, speed, .. } = self.tanks[seat];
        Status {
            life,
            speed,
            sighting: radar::look(seat, &self.tanks, &self.field),
        }
    }

    pub fn end_tick(&mut self, orders: &[Order]) -> Option<Ending> {
        for (owner, (tank, order)) in self.tanks.iter_mut().zip(orders).enumerate() {
            if tank.fell.is_none()
                && let Some(bullet) = tank.obey(order)
            {
                self.bullets.push(Bullet { owner, ..bullet });
            }
        }
        let total_life = self.tanks.iter().map(|tank| tank.life).sum();
        self.idle_ticks = if total_life < self.total_life {
            0
        } else {
            self.idle_ticks + 1
        };
        self.total_life = total_life;
        if self.tick >= self.limits.ticks {
            return Some(Ending::TickLimit);
        }
        (self.limits.idle > 0 && self.idle_ticks >= self.limits.idle).then_some(Ending::IdleLimit)
    }

    fn fly_bullets(&mut self) {
        self.bullets.retain_mut(|bullet| {
            let mut has_hit = false;
            for tank in self
                .tanks
                .iter_mut()
                .filter(|tank| bullet.position.is_within(RADIUS, tank.position))
            {
                tank.hurt(damage(bullet.charge, CHARGE));
                has_hit = true;
            }
            let flies_on = !has_hit && !self.field.stops_bullet(bullet.position, bullet.step);
            bullet.position = bullet.position + bullet.step;
            flies_on
        });
    }

    fn crash(&mut self) {
        for tank in self
            .tanks
            .iter_mut()
            .filter(|tank| tank.speed != 0 && self.field.touches_tank(tank.next_position()))
        {
            tank.hurt(damage(tank.speed, SPEED));
            tank.speed = 0;
        }
    }

    fn ram(&mut self) {
        let mut rams = Vec::new();
        for (first, one) in self.tanks.iter().enumerate() {
            for (second, other) in self.tanks[..first].iter().enumerate() {
                if one
                    .position
                    .is_in_square(POSITION + 2 * LONGEST_MOVE, other.position)
                {
                    if one.rams(other) {
                        rams.push((first, second, damage(one.speed, SPEED)));
                    }
                    if other.rams(one) {
                        rams.push((second, first, damage(other.speed, SPEED)));
                    }
                }
            }
        }
        for (rammer, victim, damage) in rams {
            self.tanks[victim].hurt(damage);
            // However many it hits, the rammer is hurt once: by the first, which stops it.
            if self.tanks[rammer].speed != 0 {
                self.tanks[rammer].speed = 0;
                self.tanks[rammer].hurt(damage);
            }
        }
    }
}
