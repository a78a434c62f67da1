//! A tank's first line: its label and its colours.

use std::str::FromStr;

use matchline_protocol::quote;

type Colour = [u8; 3];

/// The named colours, at their default lightness of 5.
const PALETTE: [(&str, u32); 10] = [
    ("black", 0x000000),
    ("white", 0xffffff),
    ("grey", 0x808080),
    ("red", 0xff0000),
    ("green", 0x00ff00),
    ("blue", 0x0000ff),
    ("cyan", 0x00ffff),
    ("magenta", 0xff00ff),
    ("yellow", 0xffff00),
    ("orange", 0xff8000),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    pub label: String,
    /// Body, track, turret, bullet, radar and scan.
    pub colours: [Colour; 6],
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadAppearance {
    #[error(
        "the first line is a name and six colours, such as: duck red red red red white grey; this \
         has {0} fields"
    )]
    FieldCount(usize),
    #[error("a tank's name is 1 to 31 printable ASCII characters")]
    Label,
    #[error("{0} is not a colour: write #rrggbb, or a palette name such as red or blue7")]
    Colour(String),
}

impl FromStr for Appearance {
    type Err = BadAppearance;

    fn from_str(line: &str) -> Result<Self, BadAppearance> {
        let fields: Vec<_> = line.split_ascii_whitespace().collect();
        if fields.len() != 7 {
            return Err(BadAppearance::FieldCount(fields.len()));
        }
        let label = fields[0];
        if label.len() > 31 || !label.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(BadAppearance::Label);
        }
        let mut written = Vec::new();
        let mut uses_palette = false;
        for field in &fields[1..] {
            let text = field.to_ascii_lowercase();
            if let Some(colour) = hexadecimal(&text) {
                written.push(colour);
            } else if let Some(colour) = named(&text) {
                written.push(colour);
                uses_palette = true;
            } else {
                return Err(BadAppearance::Colour(quote(field)));
            }
        }
        // A line with any palette name lists its colours as track, body, turret, radar, bullet and
        // scan.
        let order = if uses_palette {
            [1, 0, 2, 4, 3, 5]
        } else {
            [0, 1, 2, 3, 4, 5]
        };
        Ok(Self {
            label: label.into(),
            colours: order.map(|index| written[index]),
        })
    }
}

fn hexadecimal(text: &str) -> Option<Colour> {
    let digits = text.strip_prefix('#').or(text.strip_prefix("0x"))?;
    hex::FromHex::from_hex(digits).ok()
}

fn named(text: &str) -> Option<Colour> {
    let (lightness, full) = PALETTE
        .iter()
        .find_map(|&(name, full)| Some((text.strip_prefix(name)?, full)))?;
    let [_, channels @ ..] = full.to_be_bytes();
    let lightness = match lightness.as_bytes() {
        [] => 5,
        [digit @ b'1'..=b'9'] => u16::from(digit - b'0'),
        _ => return None,
    };
    let shade = |channel: u16| match lightness {
        ..=5 => channel * lightness / 5,
        _ => channel + (255 - channel) * (lightness - 5) / 5,
    };
    Some(channels.map(|channel| shade(channel.into()) as u8))
}
