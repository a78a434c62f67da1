//! What the seats of a finished match read and sent. The journal has only the replies, and the
//! referee gives the rest.

use std::collections::VecDeque;

use matchline_protocol::{Name, VerbPhrase};
use serde::Serialize;

use super::journal::{Entry, EntryKind};
use super::playback::{Unplayable, play_back};
use super::record::Record;
use crate::games::{Fault, FrameRecorder, Table};

/// All that one seat read and sent, in order.
#[derive(Serialize)]
pub struct Conversation {
    #[serde(rename = "match")]
    pub id: u64,
    pub seat: usize,
    pub player: Name,
    /// The seat's round trip as the match began. Only a client that can resume is measured.
    pub round_trip_ms: Option<u64>,
    pub exchanges: Vec<Exchange>,
}

#[derive(Serialize)]
pub struct Exchange {
    /// The number of the latest frame at that moment.
    pub frame: usize,
    #[serde(flatten)]
    pub kind: ExchangeKind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ExchangeKind {
    Read {
        lines: Vec<String>,
    },
    Sent {
        lines: Vec<String>,
        charged_ms: u64,
        /// Absent in a game with no clock.
        bank_ms: Option<u64>,
    },
    /// The game went on without the reply that was due.
    Late {
        charged_ms: u64,
        bank_ms: Option<u64>,
    },
    /// Time that was lost before the next reply or fault, and not charged.
    Outage {
        ms: u64,
    },
    Fault {
        fault: Fault,
        detail: VerbPhrase,
        charged_ms: u64,
        bank_ms: Option<u64>,
    },
    /// The match went on without the seat.
    Out {
        reason: String,
    },
}

/// One seat's reply or fault, among those of all the seats.
#[derive(Serialize)]
pub struct Move {
    seat: usize,
    /// What the seat had read since its last move.
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<Vec<String>>,
    #[serde(flatten)]
    kind: ExchangeKind,
}

/// The end of a seat's conversation.
#[derive(Default, Serialize)]
pub struct LastExchanges {
    /// How many came before these.
    left_out: usize,
    exchanges: VecDeque<Exchange>,
}

impl LastExchanges {
    /// For each seat that had a fault, up to `most` of its last exchanges.
    pub fn before_faults(
        record: &Record,
        journal: &str,
        most: usize,
    ) -> Result<Vec<Option<Self>>, Unplayable> {
        let mut seats: Vec<Self> = record.players.iter().map(|_| Self::default()).collect();
        let mut has_fault = vec![false; seats.len()];
        for_each_exchange(record, journal, |seat, exchange| {
            has_fault[seat] |= matches!(exchange.kind, ExchangeKind::Fault { .. });
            let Self {
                left_out,
                exchanges,
            } = &mut seats[seat];
            exchanges.push_back(exchange);
            if exchanges.len() > most {
                exchanges.pop_front();
                *left_out += 1;
            }
        })?;
        Ok(seats
            .into_iter()
            .zip(has_fault)
            .map(|(last, has_fault)| has_fault.then_some(last))
            .collect())
    }
}

impl Conversation {
    pub fn of(record: &Record, journal: &str, seat: usize) -> Result<Self, Unplayable> {
        let mut exchanges = Vec::new();
        for_each_exchange(record, journal, |speaker, exchange| {
            if speaker == seat {
                exchanges.push(exchange);
            }
        })?;
        let round_trip_ms = record.round_trips_ms.get(seat).copied().flatten();
        Ok(Self {
            id: record.id,
            seat,
            player: record.players[seat].clone(),
            round_trip_ms,
            exchanges,
        })
    }
}

pub fn moves(record: &Record, journal: &str, with_prompts: bool) -> Result<Vec<Move>, Unplayable> {
    let mut moves = Vec::new();
    let mut unanswered = vec![Vec::new(); record.players.len()];
    for_each_exchange(record, journal, |seat, Exchange { kind, .. }| match kind {
        ExchangeKind::Read { lines } if with_prompts => unanswered[seat].extend(lines),
        ExchangeKind::Sent { .. } | ExchangeKind::Late { .. } | ExchangeKind::Fault { .. } => {
            let read = with_prompts.then(|| std::mem::take(&mut unanswered[seat]));
            moves.push(Move { seat, read, kind });
        }
        ExchangeKind::Read { .. } | ExchangeKind::Outage { .. } | ExchangeKind::Out { .. } => {}
    })?;
    Ok(moves)
}

/// Referees the match again, and calls `visit` with every exchange and its seat.
fn for_each_exchange(
    record: &Record,
    journal: &str,
    mut visit: impl FnMut(usize, Exchange),
) -> Result<(), Unplayable> {
    let mut table = record.table(FrameRecorder::of(0..0))?;
    deliver(&mut table, &mut visit);
    for (line, entry) in journal.split_inclusive('\n').zip(Entry::read_all(journal)) {
        let frame = latest_frame(&table);
        play_back(&mut table, line)?;
        let Some(Entry {
            seat,
            charged_ms,
            kind,
        }) = entry
        else {
            continue;
        };
        let bank_ms = table.has_turns().then(|| table.bank_ms(seat));
        let mut report = |kind| visit(seat, Exchange { frame, kind });
        match kind {
            EntryKind::Reply(reply) if record.is_late(reply) => report(ExchangeKind::Late {
                charged_ms,
                bank_ms,
            }),
            EntryKind::Reply(reply) => {
                report(ExchangeKind::Sent {
                    lines: record.lines_of(reply),
                    charged_ms,
                    bank_ms,
                });
                if let Some((fault, detail)) = table.fault(seat).cloned() {
                    report(ExchangeKind::Fault {
                        fault,
                        detail,
                        charged_ms: 0,
                        bank_ms,
                    });
                }
            }
            EntryKind::Forfeit(fault, detail) => report(ExchangeKind::Fault {
                fault,
                detail: detail.into(),
                charged_ms,
                bank_ms,
            }),
            EntryKind::Outage => report(ExchangeKind::Outage { ms: charged_ms }),
            EntryKind::Told(lines) => report(ExchangeKind::Read {
                lines: record.lines_of(lines),
            }),
            EntryKind::Closed(why) => report(ExchangeKind::Out { reason: why.into() }),
            EntryKind::Step(_) | EntryKind::File(_) => {}
        }
        deliver(&mut table, &mut visit);
    }
    Ok(())
}

fn latest_frame(table: &Table) -> usize {
    table.recorder().map_or(0, FrameRecorder::latest_frame)
}

fn deliver(table: &mut Table, visit: &mut impl FnMut(usize, Exchange)) {
    let frame = latest_frame(table);
    table.deliver(|seat, mail| {
        let mut report = |kind| visit(seat, Exchange { frame, kind });
        if !mail.lines.is_empty() {
            let lines = mail.lines.lines().map(Into::into).collect();
            report(ExchangeKind::Read { lines });
        }
        if let Some(reason) = mail.eliminated {
            let reason = reason.into();
            report(ExchangeKind::Out { reason });
        }
    });
}
