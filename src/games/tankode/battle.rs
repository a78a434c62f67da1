//! The physics of a tick. `docs/tankode.md` states the steps in the same order.

use std::sync::Arc;

use super::field::{Battlefield, Start};
use super::lines::TankStatus;
use super::radar;
use super::tank::{Bullet, Tank, TankOrder};
use super::units::{CHARGE, DIRECTION, POSITION, RADIUS, SPEED, damage};

/// The farthest that a tank goes along an axis in one tick.
const LONGEST_MOVE: i64 = SPEED * DIRECTION;
/// Tanks that are farther apart than this along an axis cannot touch in the next tick.
const RAMMING_RANGE: i64 = POSITION + 2 * LONGEST_MOVE;

#[derive(Clone, Copy)]
pub struct BattleSettings {
    /// The charge that a tank gains in each tick.
    pub charge: i64,
    /// The most ticks that a battle lasts.
    pub ticks: u32,
    /// The battle ends after this many ticks in which nobody is hurt. 0 means no limit.
    pub idle: u32,
}

#[derive(Clone)]
pub struct Battle {
    pub field: Arc<Battlefield>,
    pub tanks: Vec<Tank>,
    pub bullets: Vec<Bullet>,
    /// The tick in progress, from 1.
    pub tick: u32,
    settings: BattleSettings,
    total_life: i64,
    idle_ticks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BattleEnd {
    LastStanding,
    TickLimit,
    IdleLimit,
}

/// One tank driving into another.
struct Ram {
    rammer: usize,
    victim: usize,
    damage: i64,
}

impl Battle {
    pub fn new(field: Arc<Battlefield>, starts: &[Start], settings: BattleSettings) -> Self {
        let tanks: Vec<_> = starts.iter().copied().map(Tank::new).collect();
        let total_life = tanks.iter().map(|tank| tank.life).sum();
        Self {
            field,
            tanks,
            bullets: Vec::new(),
            tick: 0,
            settings,
            total_life,
            idle_ticks: 0,
        }
    }

    /// Everything that happens before the tanks are prompted.
    pub fn begin_tick(&mut self) -> Option<BattleEnd> {
        self.tick += 1;
        self.fly_bullets();
        self.crash();
        self.ram();
        for tank in self.tanks.iter_mut().filter(|tank| tank.is_alive()) {
            tank.recover(self.settings.charge);
            if tank.life == 0 {
                tank.destroyed_at = Some(self.tick);
                tank.speed = 0;
            }
        }
        let living = self.tanks.iter().filter(|tank| tank.is_alive());
        (living.count() <= 1).then_some(BattleEnd::LastStanding)
    }

    pub fn status(&self, seat: usize) -> TankStatus {
        let Tank { life, speed, .. } = self.tanks[seat];
        TankStatus {
            life,
            speed,
            sighting: radar::look(seat, &self.tanks, &self.field),
        }
    }

    pub fn end_tick(&mut self, orders: &[TankOrder]) -> Option<BattleEnd> {
        for (owner, (tank, order)) in self.tanks.iter_mut().zip(orders).enumerate() {
            if tank.is_alive()
                && let Some(bullet) = tank.apply_order(order)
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
        if self.tick >= self.settings.ticks {
            return Some(BattleEnd::TickLimit);
        }
        (self.settings.idle > 0 && self.idle_ticks >= self.settings.idle)
            .then_some(BattleEnd::IdleLimit)
    }

    fn fly_bullets(&mut self) {
        self.bullets.retain_mut(|bullet| {
            let mut has_hit = false;
            for tank in &mut self.tanks {
                if bullet.position.is_within(RADIUS, tank.position) {
                    tank.hurt(damage(bullet.charge, CHARGE));
                    has_hit = true;
                }
            }
            let flies_on = !has_hit && !self.field.stops_bullet(bullet.position, bullet.step);
            bullet.position = bullet.position + bullet.step;
            flies_on
        });
    }

    fn crash(&mut self) {
        for tank in &mut self.tanks {
            if tank.speed != 0 && self.field.touches_tank(tank.next_position()) {
                tank.hurt(damage(tank.speed, SPEED));
                tank.speed = 0;
            }
        }
    }

    fn ram(&mut self) {
        let mut rams = Vec::new();
        for (first, one) in self.tanks.iter().enumerate() {
            for (second, other) in self.tanks[..first].iter().enumerate() {
                if one.position.is_in_square(RAMMING_RANGE, other.position) {
                    if one.rams(other) {
                        rams.push(Ram {
                            rammer: first,
                            victim: second,
                            damage: damage(one.speed, SPEED),
                        });
                    }
                    if other.rams(one) {
                        rams.push(Ram {
                            rammer: second,
                            victim: first,
                            damage: damage(other.speed, SPEED),
                        });
                    }
                }
            }
        }
        for ram in rams {
            self.tanks[ram.victim].hurt(ram.damage);
            // The first tank that a rammer hits stops it, so it is hurt only once.
            let rammer = &mut self.tanks[ram.rammer];
            if rammer.speed != 0 {
                rammer.speed = 0;
                rammer.hurt(ram.damage);
            }
        }
    }
}
