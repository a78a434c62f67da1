//! Tables and times for a terminal.

pub fn table<H: ToString>(
    header: impl IntoIterator<Item = H>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_style(comfy_table::presets::NOTHING)
        .set_header(header)
        .add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

/// A Unix time, in this machine's time zone.
pub fn local_time(unix_ms: i64) -> String {
    local(unix_ms).strftime("%F %T").to_string()
}

/// As [`local_time`], and with that zone, for a time that people must keep.
pub fn zoned_time(unix_ms: i64) -> String {
    with_zone(&local(unix_ms))
}

/// Such as `2030-05-01 18:00:00 -04:00 (America/New_York)`.
pub fn with_zone(moment: &jiff::ZonedDateTime) -> String {
    let time = moment.strftime("%F %T %:z");
    match moment.time_zone().iana_name() {
        Some(zone) => format!("{time} ({zone})"),
        None => time.to_string(),
    }
}

fn local(unix_ms: i64) -> jiff::ZonedDateTime {
    let moment = jiff::Timestamp::from_millisecond(unix_ms).unwrap_or_default();
    moment.to_zoned_datetime(jiff::tz::TimeZone::system())
}

/// A player's name, with its display name if it has one.
pub fn labelled(name: &impl std::fmt::Display, display_name: Option<&str>) -> String {
    match display_name {
        Some(display_name) => format!("{name} ({})", matchline_protocol::printable(display_name)),
        None => name.to_string(),
    }
}

/// The items, with commas between them.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// Whether the text has the name, in any letter case, and not as a part of a longer word.
pub fn mentions(text: &str, name: &matchline_protocol::Name) -> bool {
    let text = text.to_ascii_lowercase();
    let name = name.as_str().to_ascii_lowercase();
    text.match_indices(&name).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + name.len()..].starts_with(char::is_alphanumeric)
    })
}
