//! The organiser's orders to a tournament. Those that undo a result are in `reopening`.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use matchline_protocol::Name;

use super::event::{Event, RULES_VERSION};
use super::plan::{Format, Plan};
use super::state::{Phase, Tournament};
use crate::catalogue::Catalogue;
use crate::lobby::Dismissal;
use crate::secret::derive;

impl Tournament {
    /// Replaces the plan, before the start.
    pub fn edit(&mut self, plan: Plan, catalogue: &Catalogue, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.phase == Phase::Open,
            "it is no longer open; `tournament clone` makes another that can be changed"
        );
        let rules = plan.rules(catalogue.find(&plan.game)?)?;
        let contestants = self
            .entrants
            .iter()
            .filter(|entrant| !plan.baselines.contains(&entrant.name));
        plan.check_size(contestants.count(), rules[0].seats)?;
        self.rules = rules;
        self.unplayable = None;
        self.record(Event::Edited(plan), now);
        Ok(())
    }

    /// Starts or resumes. `seed` draws whatever the format draws. It seeds the entrants too if the
    /// plan has a seed, and otherwise `rating` does. A clone's kept draw takes precedence.
    pub fn start(
        &mut self,
        rating: impl Fn(&Name) -> f64,
        seed: u64,
        now: Instant,
    ) -> anyhow::Result<()> {
        self.rules()?;
        match self.phase {
            Phase::Running if self.plan.round_at_a_time => {
                bail!("it has already started; `tournament next` plays the next round")
            }
            Phase::Running => bail!("it has already started"),
            Phase::Finished => bail!("it is finished; `tournament clone` makes another like it"),
            Phase::Cancelled => bail!("it was cancelled; `tournament clone` makes another like it"),
            Phase::Paused => self.record(Event::Resumed, now),
            Phase::Open => self.close_entries(rating, seed, now)?,
        }
        self.tick(now);
        Ok(())
    }

    fn close_entries(
        &mut self,
        rating: impl Fn(&Name) -> f64,
        mut seed: u64,
        now: Instant,
    ) -> anyhow::Result<()> {
        let mut seeding = self.contestants();
        seeding.retain(|&entrant| {
            !self.entrants[entrant].withdrawn && self.entrants[entrant].house.is_none()
        });
        self.check_start(seeding.len())?;
        if self.plan.seed.is_some() {
            // Ratings are ignored: they move, and the same seed must give the same tournament.
            seeding
                .sort_by_cached_key(|&entrant| derive(seed, self.entrants[entrant].name.as_str()));
        } else {
            seeding.sort_by_cached_key(|&entrant| {
                -(rating(&self.entrants[entrant].name) * 1000.0) as i64
            });
        }
        if let Some(draw) = &self.plan.kept_draw {
            seed = draw.seed;
            let places: HashMap<_, _> = draw.seeding.iter().zip(0..).collect();
            let place = |entrant: usize| places.get(&self.entrants[entrant].name).copied();
            seeding.sort_by_key(|&entrant| place(entrant).unwrap_or(usize::MAX));
        }
        for name in self.plan.baselines.clone() {
            if !self.by_name.contains_key(&name) {
                self.record(Event::Entered { name }, now);
            }
        }
        let started = Event::Started {
            seeding,
            seed,
            rules_version: RULES_VERSION,
        };
        self.record(started, now);
        let is_connected = |&entrant: &usize| self.entrants[entrant].is_connected();
        let entrants = (0..self.entrants.len()).filter(is_connected).collect();
        self.record(Event::Appeared { entrants }, now);
        Ok(())
    }

    pub(super) fn check_start(&self, entrants: usize) -> anyhow::Result<()> {
        let advice = if self.entrants.iter().any(|entrant| entrant.withdrawn) {
            "`tournament enter` adds a player, and `tournament reinstate` one who is withdrawn"
                .into()
        } else if self.plan.hosted && self.contestant_count() > 0 {
            "only those who are entered play, so `tournament enter` more".into()
        } else if self.plan.hosted {
            "`submission list` shows whose bots are ready".into()
        } else {
            format!(
                "they run the adapter with --tournament {}, or you can `tournament enter` them",
                self.plan.name
            )
        };
        let fewest = if self.plan.fewest_entrants() == 1 {
            "an entrant"
        } else {
            "two entrants"
        };
        ensure!(
            entrants >= self.plan.fewest_entrants(),
            "it needs {fewest}, and has {entrants}; {advice}"
        );
        self.plan.check_size(entrants, self.seats())?;
        self.plan.check_short_table(entrants, self.rules()?)
    }

    pub fn is_open(&self) -> bool {
        self.phase == Phase::Open
    }

    /// Whether the set time for the start has come. If the start then fails, report that with
    /// [`Self::miss_start`].
    pub fn is_due(&self, unix_ms: i64) -> bool {
        self.is_open() && self.plan.start_at_ms.is_some_and(|start| start <= unix_ms)
    }

    /// Records why the start at the set time failed. The tournament stays open, and waits for the
    /// organiser.
    pub fn miss_start(&mut self, why: String, now: Instant) {
        self.record(Event::StartMissed { why }, now);
    }

    /// Lets the next round be played, in a tournament that goes a round at a time.
    pub fn release_round(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.plan.round_at_a_time,
            "its rounds wait for nobody; --round-at-a-time makes them wait"
        );
        ensure!(
            self.phase == Phase::Running,
            "it is not running; `tournament status` says where it stands"
        );
        let round = self.held_round().with_context(|| {
            format!(
                "round {} is not over; `tournament status` shows who is playing or absent",
                self.released_round
            )
        })?;
        self.record(Event::RoundReleased { round }, now);
        self.tick(now);
        Ok(())
    }

    /// Running matches finish, and no new one starts.
    pub fn pause(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.phase == Phase::Running,
            "only a running tournament can be paused"
        );
        self.record(Event::Paused, now);
        Ok(())
    }

    /// Ends the tournament for good. Running matches finish, and what was played stays on record.
    pub fn cancel(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(!self.is_over(), "it is over already");
        self.record(Event::Cancelled, now);
        self.dismiss_everyone();
        Ok(())
    }

    /// Lets anyone see a gauntlet's results, or makes them private again.
    pub fn publish(&mut self, is_published: bool, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.plan.format == Format::Gauntlet,
            "only a gauntlet is private; `matchline serve --private` hides all from visitors"
        );
        self.record(Event::Published { is_published }, now);
        Ok(())
    }

    /// The entrant forfeits all that it has yet to play.
    pub fn withdraw(&mut self, name: &Name, now: Instant) -> anyhow::Result<()> {
        ensure!(
            self.phase != Phase::Cancelled,
            "it was cancelled, so there is nothing to withdraw from"
        );
        let entrant = self.find(name)?;
        self.record(Event::Withdrawn { entrant }, now);
        self.dismiss(entrant, Dismissal::Withdrawn);
        self.tick(now);
        Ok(())
    }

    pub(super) fn find(&self, name: &Name) -> anyhow::Result<usize> {
        self.by_name
            .get(name)
            .copied()
            .with_context(|| format!("{name} has not entered; `tournament status` lists who has"))
    }
}
