//! `matchline replay --seat`, as text.

use std::io::Write;

use matchline_protocol::printable;

use crate::runner::{Conversation, Exchange, ExchangeKind, Record};

pub fn write_all(
    output: &mut impl Write,
    record: &Record,
    conversation: &Conversation,
) -> std::io::Result<()> {
    let Conversation {
        id,
        seat,
        player,
        round_trip_ms,
        exchanges,
    } = conversation;
    let round_trip = round_trip_ms.map_or("not recorded".into(), |ms| format!("{ms} ms"));
    writeln!(
        output,
        "Match {id} of {}: {player} in seat {seat}. Round trip: {round_trip}.",
        printable(&record.game)
    )?;
    writeln!(output, "{}", printable(&record.settings.to_string()))?;
    writeln!(
        output,
        "< is read by the seat, > is sent by it, and # is neither.\n"
    )?;
    let charge = |charged_ms: &u64, bank_ms: &Option<u64>| match bank_ms {
        Some(bank_ms) => format!("charged {charged_ms} ms, bank {bank_ms} ms"),
        None => format!("took {charged_ms} ms"),
    };
    for Exchange { kind, .. } in exchanges {
        match kind {
            ExchangeKind::Read { lines } => write_lines(output, '<', lines)?,
            ExchangeKind::Sent {
                lines,
                charged_ms,
                bank_ms,
            } => {
                write_lines(output, '>', lines)?;
                writeln!(output, "# {}", charge(charged_ms, bank_ms))?;
            }
            ExchangeKind::Late {
                charged_ms,
                bank_ms,
            } => writeln!(output, "# late: {}", charge(charged_ms, bank_ms))?,
            ExchangeKind::Outage { ms } => writeln!(
                output,
                "# {ms} ms of an outage or a busy core were not charged"
            )?,
            ExchangeKind::Fault {
                fault,
                detail,
                bank_ms,
                ..
            } => {
                let fault = fault.word();
                let detail = printable(detail);
                let bank = bank_ms.map_or(String::new(), |ms| format!(" (bank {ms} ms)"));
                writeln!(output, "# FAULT {fault}: {player} {detail}{bank}")?;
            }
            ExchangeKind::Out { reason } => writeln!(output, "# out: {}", printable(reason))?,
        }
    }
    let result = record.outcome.placings[*seat].result.word();
    writeln!(output, "# {result}: {}", printable(&record.outcome.text))
}

/// Writes exactly what the seat read, for use as a bot's stdin. Control characters are escaped only
/// for a terminal.
pub fn write_input(
    output: &mut impl Write,
    conversation: &Conversation,
    is_terminal: bool,
) -> std::io::Result<()> {
    for Exchange { kind, .. } in &conversation.exchanges {
        let ExchangeKind::Read { lines } = kind else {
            continue;
        };
        for line in lines {
            if is_terminal {
                writeln!(output, "{}", printable(line))?;
            } else {
                writeln!(output, "{line}")?;
            }
        }
    }
    Ok(())
}

fn write_lines(output: &mut impl Write, mark: char, lines: &[String]) -> std::io::Result<()> {
    for line in lines {
        writeln!(output, "{mark} {}", printable(line))?;
    }
    Ok(())
}
