//! A tournament's results as a sheet with a row for each person, which a course system takes in.

use std::collections::{HashMap, HashSet};

use anyhow::ensure;
use matchline_protocol::Name;

use super::membership::{Members, members_as_of};
use crate::access::{Role, Viewer};
use crate::hosting::{HostedBots, Lack, Version};
use crate::report::zoned_time;
use crate::sheet::{Cell, Row, Sheet};
use crate::store::{Account, Filter, Person, Reader};
use crate::tournament::{Format, Phase, Standing, Tournament};

struct Marking {
    tournament: Tournament,
    bots: HostedBots,
    play: Play,
    erased: HashSet<Name>,
}

/// What the tournament's matches show.
struct Play {
    /// `i64::MAX` if there was no match.
    began_ms: i64,
    /// In how many of the matches that count each player was at fault.
    faults: HashMap<Name, u32>,
}

/// Only the columns that say something are kept.
pub fn marks(reader: &Reader, name: &Name, viewer: &Viewer) -> anyhow::Result<Sheet> {
    let class = reader.class(viewer)?;
    let tournament = reader.tournament(name)?;
    ensure_markable(&tournament)?;
    let accounts = reader.accounts()?;
    let erased = accounts.iter().filter(|account| account.is_erased);
    let marking = Marking {
        bots: reader.hosted_bots()?,
        play: read_play(reader, name, viewer)?,
        erased: erased.map(|account| account.name.clone()).collect(),
        tournament,
    };
    let deadline_ms = marking.tournament.own_deadline_ms();
    let members = members_as_of(
        class,
        deadline_ms.unwrap_or(marking.play.began_ms),
        |name| marking.last_chance_ms(name),
    );
    let mut results = marking.results(members, accounts);
    results.sort_by_key(|(name, ..)| name.clone());
    let mut sheet = Sheet::default();
    for (name, person, cells) in results {
        sheet.add_headings(person.columns.iter().map(|(heading, _)| heading.as_str()));
        sheet
            .rows
            .push([identity_cells(&name, person), cells].concat());
    }
    // A course system needs all of its own columns, even the empty ones.
    let kept_columns = sheet.headings.len();
    let baselines = &marking.tournament.plan.baselines;
    let against: Vec<_> = baselines.iter().map(|name| format!("vs {name}")).collect();
    sheet.add_headings(["name", "display name", "rank", "points", "out of"]);
    sheet.add_headings(
        against
            .iter()
            .map(String::as_str)
            .filter(|_| against.len() > 1),
    );
    sheet.add_headings(["status", "faults", "version", "handed in", "deals"]);
    sheet.drop_empty_columns(kept_columns);
    Ok(sheet)
}

fn ensure_markable(tournament: &Tournament) -> anyhow::Result<()> {
    let headline = tournament.headline();
    let is_under_way = matches!(headline.state, Phase::Running | Phase::Paused);
    let has_some = is_under_way && headline.plan.format == Format::Gauntlet;
    ensure!(
        headline.state == Phase::Finished || has_some,
        "{} is {}, and has marks only when it is finished",
        headline.plan.name,
        headline.state_word()
    );
    Ok(())
}

fn read_play(reader: &Reader, tournament: &Name, viewer: &Viewer) -> anyhow::Result<Play> {
    let filter = Filter {
        tournament: Some(tournament.clone()),
        ..Filter::default()
    };
    let (mut began_ms, mut faults) = (i64::MAX, HashMap::new());
    reader.for_each_match(&filter, viewer, u64::MAX, |record| {
        began_ms = began_ms.min(record.started_ms);
        let counts = !record.void && !record.outcome.is_aborted();
        for (player, placing) in record.players.iter().zip(&record.outcome.placings) {
            if counts && placing.fault.is_some() {
                *faults.entry(player.clone()).or_default() += 1;
            }
        }
        Ok(())
    })?;
    Ok(Play { began_ms, faults })
}

fn not_entered() -> Row {
    vec![("status".into(), Cell::text("not entered"))]
}

fn identity_cells(name: &Name, person: Person) -> Row {
    let cells = person.columns.iter().map(|(_, cell)| cell);
    let is_in_columns = |word| cells.clone().any(|cell| cell.contains(word));
    let display_name = person.display_name.as_ref();
    let display_name = display_name.filter(|it| !it.split(' ').all(is_in_columns));
    let mut row = vec![("name".into(), Cell::text(name))];
    row.extend(display_name.map(|it| ("display name".into(), Cell::text(it))));
    row.extend(
        person
            .columns
            .iter()
            .map(|(heading, cell)| (heading.clone(), Cell::text(cell))),
    );
    row
}

impl Marking {
    /// One for each person, and for each entrant that has none.
    fn results(
        &self,
        mut members: HashMap<Name, Members>,
        accounts: Vec<Account>,
    ) -> Vec<(Name, Person, Row)> {
        let mut results = Vec::new();
        let mut add = |name: &Name, people: Vec<Person>, cells: Row| {
            results.extend(
                people
                    .into_iter()
                    .map(|it| (name.clone(), it, cells.clone())),
            );
        };
        for standing in self.tournament.standings() {
            let mut members = members.remove(&standing.name).unwrap_or_default();
            // A name that was entered late was made for those who have it.
            if members.in_time.is_empty() {
                members.in_time.append(&mut members.newcomers);
            }
            if members.in_time.is_empty() {
                members.in_time.push(Person::default());
            }
            add(
                &standing.name,
                members.in_time,
                self.cells_of_entrant(&standing),
            );
            add(&standing.name, members.newcomers, not_entered());
        }
        for Account { name, role, .. } in accounts {
            if let Some(members) = members.remove(&name)
                && role == Role::Player
                && !self.tournament.plan.baselines.contains(&name)
            {
                add(&name, members.in_time, self.cells_of_outsider(&name));
                add(&name, members.newcomers, not_entered());
            }
        }
        results
    }

    /// Under an extension, one can join a team until it hands in the version that plays.
    fn last_chance_ms(&self, name: &Name) -> i64 {
        if self.tournament.has_extension(name) {
            return i64::MAX;
        }
        self.version_of(name).map_or(0, |it| it.submitted_ms)
    }

    fn version_of(&self, name: &Name) -> Option<&Version> {
        let number = self.tournament.version_of(name)?;
        self.bots.version(&self.tournament.plan.game, name, number)
    }

    fn cells_of_entrant(&self, standing: &Standing) -> Row {
        let name = &standing.name;
        let mut row = Row::new();
        let mut add = |heading: &str, cell| row.push((heading.into(), cell));
        if self.tournament.is_undecided_for(name) {
            add("status", Cell::text("not finished"));
            return row;
        }
        let faults = self.play.faults.get(name).copied().unwrap_or(0);
        add("points", Cell::Number(standing.points));
        add("status", Cell::text(self.status(standing, faults)));
        match self.most_points() {
            Some(most) => add("out of", most),
            None => add("rank", Cell::Number(standing.rank as f64)),
        }
        for score in &standing.baselines {
            add(&format!("vs {}", score.name), Cell::Number(score.points));
        }
        if faults > 0 {
            add("faults", Cell::Number(faults.into()));
        }
        if standing.fresh_deals {
            add("deals", Cell::text("fresh"));
        }
        if let Some(version) = self.version_of(name) {
            add("version", Cell::Number(version.number.into()));
            add("handed in", Cell::text(zoned_time(version.submitted_ms)));
        }
        row
    }

    /// Of a student who is not in the standings. That is a zero only if a bot was all that she lacked.
    fn cells_of_outsider(&self, name: &Name) -> Row {
        let Some(lack) = self.lack(name).filter(|_| self.tournament.is_open_to_all) else {
            return not_entered();
        };
        let mut row = vec![
            ("points".into(), Cell::Number(0.0)),
            ("status".into(), Cell::text(lack.word())),
        ];
        row.extend(self.most_points().map(|most| ("out of".into(), most)));
        row
    }

    fn most_points(&self) -> Option<Cell> {
        let plan = &self.tournament.plan;
        let matches = plan.match_count(1, 2);
        (plan.format == Format::Gauntlet).then_some(Cell::Number(matches as f64))
    }

    fn status(&self, standing: &Standing, faults: u32) -> &'static str {
        let name = &standing.name;
        if self.erased.contains(name) {
            "erased"
        } else if standing.withdrawn {
            "withdrawn"
        } else if self.tournament.plan.hosted && self.tournament.version_of(name).is_none() {
            // A version that is in play now, and met the deadline, was disabled or not built then.
            self.lack(name).unwrap_or(Lack::Disabled).word()
        } else if standing.played == 0 && standing.forfeits > 0 {
            Lack::Absent.word()
        } else if standing.played > 0 && faults >= standing.played {
            Lack::Broken.word()
        } else {
            "played"
        }
    }

    /// `None` if the player has a version in play that met the deadline.
    fn lack(&self, name: &Name) -> Option<Lack> {
        let deadline_ms = self.tournament.own_deadline_ms().unwrap_or(i64::MAX);
        self.bots
            .lack_at(&self.tournament.plan.game, name, deadline_ms)
    }
}
