//! Reads and writes the values of the `field`, `obstacles` and `start` settings.

use std::fmt;
use std::str::FromStr;

use super::field::{Polygon, Start};
use super::geometry::Vector;
use super::steps::Steps;
use super::units::{CORNER, POSITION, TURN};

const LARGEST_FIELD: i64 = 64;
const MOST_LIST_ITEMS: usize = 32;
/// The most corners in all obstacles together. It bounds the work in a tick, and the length of the
/// `@start` line.
pub const MOST_CORNERS: usize = 120;

fn coordinate<const STEPS: i64>(text: &str) -> Result<i64, String> {
    let Steps::<STEPS>(steps) = text.parse().map_err(|why| format!("{why}"))?;
    if !(0..=LARGEST_FIELD * STEPS).contains(&steps) {
        return Err(format!(
            "sizes and coordinates go from 0 to {LARGEST_FIELD}"
        ));
    }
    Ok(steps)
}

pub struct FieldSize(pub Vector);

impl FromStr for FieldSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (width, height) = text
            .split_once('x')
            .ok_or("write WIDTHxHEIGHT, such as 12x8")?;
        Ok(Self(Vector {
            x: coordinate::<CORNER>(width)?,
            y: coordinate::<CORNER>(height)?,
        }))
    }
}

impl fmt::Display for FieldSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = [self.0.x, self.0.y].map(Steps::<CORNER>);
        write!(f, "{width}x{height}")
    }
}

pub struct Obstacle(pub Polygon);

impl FromStr for Obstacle {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split(',')
            .map(coordinate::<CORNER>)
            .collect::<Result<Vec<_>, _>>()?;
        let (pairs, left_over) = numbers.as_chunks::<2>();
        if pairs.len() < 3 || !left_over.is_empty() {
            return Err("write x,y for each of three or more corners".into());
        }
        if pairs.len() > MOST_CORNERS {
            return Err(format!("obstacles may have {MOST_CORNERS} corners in all"));
        }
        let polygon = Polygon::new(pairs.iter().map(|&[x, y]| Vector { x, y }).collect());
        polygon.map(Self).ok_or(
            "it is concave or flat; build such shapes from convex ones, which may overlap".into(),
        )
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut numbers = Vec::new();
        for corner in self.0.corners() {
            numbers.push(Steps::<CORNER>(corner.x).to_string());
            numbers.push(Steps::<CORNER>(corner.y).to_string());
        }
        f.write_str(&numbers.join(","))
    }
}

impl FromStr for Start {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [x, y, heading] = text.split(',').collect::<Vec<_>>()[..] else {
            return Err("write x,y,heading".into());
        };
        let Steps::<TURN>(heading) = heading.parse().map_err(|why| format!("{why}"))?;
        if heading.abs() > 2 * TURN {
            return Err("a heading is in turns, not degrees: 0 is +y, and 1/4 is -x".into());
        }
        let position = Vector {
            x: coordinate::<POSITION>(x)?,
            y: coordinate::<POSITION>(y)?,
        };
        Ok(Self {
            position,
            heading: heading.rem_euclid(TURN),
        })
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = [self.position.x, self.position.y].map(Steps::<POSITION>);
        write!(f, "{x},{y},{}", Steps::<TURN>(self.heading))
    }
}

/// Items with `;` between them.
pub struct SemicolonList<T>(pub Vec<T>);

impl<T: FromStr<Err = String>> FromStr for SemicolonList<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let items = text.trim_end_matches(';').split(';');
        if items.clone().count() > MOST_LIST_ITEMS {
            return Err(format!("it has more than {MOST_LIST_ITEMS} parts"));
        }
        let mut list = Vec::new();
        for (item, number) in items.zip(1..) {
            let parsed = item
                .parse()
                .map_err(|why| format!("in part {number}, {why}"))?;
            list.push(parsed);
        }
        Ok(Self(list))
    }
}

impl<T: fmt::Display> fmt::Display for SemicolonList<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(T::to_string).collect();
        f.write_str(&items.join(";"))
    }
}
