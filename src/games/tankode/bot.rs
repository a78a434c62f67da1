//! Tankode's house bots.

use std::collections::VecDeque;

use super::geometry::direction;
use super::gunner::{Gunner, Point};
use super::lines::TankStatus;
use super::tank::TankOrder;
use super::units::{CHARGE, DIRECTION, SPEED, TURN, turn_between};
use crate::games::{HouseBot, Random};

/// Repeats a random order for a random number of ticks.
pub struct RandomBot {
    random: Random,
    line: String,
    ticks_left: usize,
}

impl RandomBot {
    pub fn new(random: Random) -> Self {
        Self {
            random,
            line: "wanderer #8bc34a #33691e #c5e1a5 #ccff90 #ffffff #8bc34a".into(),
            ticks_left: 0,
        }
    }
}

impl HouseBot for RandomBot {
    fn speaks_first(&self) -> bool {
        true
    }

    fn hear(&mut self, line: &str) -> bool {
        if self.ticks_left == 0 {
            let [accel, body, turret, radar] = [(); 4].map(|()| self.random.below(5) as i64 - 2);
            let shoot = self.random.below(5);
            self.line = format!("{accel}/2 {body}/2 {turret}/2 {radar}/2 {shoot}/4");
            self.ticks_left = 20 + self.random.below(80);
        }
        self.ticks_left -= 1;
        TankStatus::read(line).is_some()
    }

    fn answer(&mut self) -> String {
        self.line.clone()
    }
}

/// How many points of walls are remembered: about three sweeps of the radar.
const WALL_POINTS: usize = 256;
const CRUISING_SPEED: i64 = SPEED * 3 / 4;
/// Near enough that a bullet is hard to dodge, and too far to be rammed.
const FIGHTING_RANGE: f64 = 2.5;
/// The clear distance, in units, that the bot wants ahead of it.
const CLEARANCE: f64 = 1.6;

/// Roams until it sees an enemy, closes in, and leads its shots.
pub struct StrongBot {
    random: Random,
    pub gunner: Gunner,
    walls: VecDeque<Point>,
    course: i64,
    ticks: u32,
}

impl StrongBot {
    pub fn new(random: Random) -> Self {
        Self {
            random,
            gunner: Gunner::new(),
            walls: VecDeque::new(),
            course: 0,
            ticks: 0,
        }
    }

    /// Begins a tick. `charge` is the charge gained in each tick.
    pub fn observe(&mut self, status: &TankStatus, charge: i64) {
        self.ticks += 1;
        self.gunner.observe(status, charge);
        if let Some(reading) = status.sighting.wall {
            self.walls.truncate(WALL_POINTS - 1);
            self.walls.push_front(self.gunner.along_radar(reading, 0.0));
        }
    }

    pub fn next_order(&mut self) -> TankOrder {
        let speed = self.navigate();
        self.gunner.aim(self.gunner.drive(speed, self.course))
    }

    /// How far the tank could drive at an angle before it met a wall that it has seen.
    fn clear_distance(&self, angle: i64) -> f64 {
        let ahead = direction(angle);
        let [own_x, own_y] = self.gunner.position();
        let [x, y] = [ahead.x, ahead.y].map(|part| part as f64 / DIRECTION as f64);
        let offsets = self
            .walls
            .iter()
            .map(|[wall_x, wall_y]| (wall_x - own_x, wall_y - own_y));
        let in_the_way = offsets.filter(|(right, up)| (x * up - y * right).abs() < 0.62);
        in_the_way
            .map(|(right, up)| x * right + y * up)
            .filter(|&run| run > 0.0)
            .fold(8.0, f64::min)
    }

    /// The course changes every four seconds, and sooner if a wall is in the way.
    fn needs_new_course(&self) -> bool {
        self.ticks.is_multiple_of(480)
            || (self.ticks.is_multiple_of(15) && self.clear_distance(self.course) < CLEARANCE)
    }

    /// Picks the course, and returns the speed for it.
    fn navigate(&mut self) -> i64 {
        let contact = self.gunner.contact();
        if let Some(contact) = contact {
            self.course = contact.bearing;
        } else if self.needs_new_course() {
            let courses = [(); 10].map(|()| self.random.below(TURN as usize) as i64);
            let runs = courses.map(|course| (self.clear_distance(course), course));
            let longest = runs
                .into_iter()
                .max_by(|(one, _), (other, _)| one.total_cmp(other));
            self.course = longest.map_or(0, |(_, course)| course);
        }
        let heading = self.gunner.tank.heading;
        let has_looked_around = self.ticks > 90;
        let may_go = has_looked_around
            && contact.is_none_or(|contact| contact.range > FIGHTING_RANGE)
            && turn_between(heading, self.course).abs() < TURN / 12
            && self.clear_distance(heading) > CLEARANCE * 0.8;
        if may_go { CRUISING_SPEED } else { 0 }
    }
}

impl HouseBot for StrongBot {
    fn speaks_first(&self) -> bool {
        true
    }

    fn hear(&mut self, line: &str) -> bool {
        let Some(status) = TankStatus::read(line) else {
            return false;
        };
        self.observe(&status, CHARGE);
        true
    }

    fn answer(&mut self) -> String {
        if self.ticks == 0 {
            return "hunter #e53935 #7f1d1d #ffcdd2 #ff8a65 #ffffff #e53935".into();
        }
        let order = self.next_order();
        self.gunner.tank.apply_order(&order);
        order.to_string()
    }
}
