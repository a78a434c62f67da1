//! An exact number from a bot, and its rounding to a grid.

/// Keeps both parts so small that multiplying by the finest grid cannot overflow.
const PART_LIMIT: i128 = 10i128.pow(28);
/// Far beyond the exponent at which every number clamps or rounds to zero.
const EXPONENT_LIMIT: i64 = 64;

/// `numerator / denominator × 10^exponent`. The denominator is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    numerator: i64,
    denominator: i64,
    /// Zero, unless the number is too large or too fine for the other two alone.
    exponent: i64,
}

/// A number as a whole count of steps.
struct RoundedSteps {
    floor: i64,
    /// Whether the nearest count is one more than `floor`.
    rounds_up: bool,
}

impl Ratio {
    pub const fn new(numerator: i64, denominator: i64) -> Self {
        Self {
            numerator,
            denominator,
            exponent: 0,
        }
    }

    pub fn times_ten_to(self, exponent: i64) -> Self {
        let times_power = |part: i64| {
            let digits = exponent.abs().try_into().ok()?;
            part.checked_mul(10i64.checked_pow(digits)?)
        };
        let without_exponent = if exponent > 0 {
            times_power(self.numerator).map(|numerator| Self { numerator, ..self })
        } else {
            times_power(self.denominator).map(|denominator| Self {
                denominator,
                ..self
            })
        };
        without_exponent.unwrap_or(Self { exponent, ..self })
    }

    /// The numerator and the denominator, with the exponent worked in.
    fn wide_parts(self) -> [i128; 2] {
        let mut parts = [self.numerator, self.denominator].map(i128::from);
        let (growing, shrinking) = if self.exponent > 0 { (0, 1) } else { (1, 0) };
        for _ in 0..self.exponent.abs().min(EXPONENT_LIMIT) {
            if parts[growing].abs() < PART_LIMIT {
                parts[growing] *= 10
            } else {
                parts[shrinking] /= 10
            }
        }
        [parts[0], parts[1].max(1)]
    }

    /// Clamps to ±1.
    #[inline]
    pub fn clamped(self) -> Self {
        let is_beyond = if self.exponent == 0 {
            self.numerator.abs() > self.denominator
        } else {
            let [numerator, denominator] = self.wide_parts();
            numerator.abs() > denominator
        };
        if is_beyond {
            Self::new(self.numerator.signum(), 1)
        } else {
            self
        }
    }

    /// In steps of `1/steps`, rounded down.
    #[inline]
    pub fn floor(self, steps: i64) -> i64 {
        self.divide(steps).floor
    }

    /// In steps of `1/steps`, rounded to nearest, and halves to even.
    #[inline]
    pub fn nearest(self, steps: i64) -> i64 {
        let RoundedSteps { floor, rounds_up } = self.divide(steps);
        floor + i64::from(rounds_up)
    }

    /// Most numbers need only 64 bits, and the rest go to [`Self::divide_wide`].
    #[inline]
    fn divide(self, steps: i64) -> RoundedSteps {
        let Self {
            numerator,
            denominator,
            exponent,
        } = self;
        if exponent != 0 || i32::try_from(numerator).is_err() {
            return self.divide_wide(steps);
        }
        let scaled = numerator * steps;
        if denominator == 1 {
            return RoundedSteps {
                floor: scaled,
                rounds_up: false,
            };
        }
        let floor = scaled.div_euclid(denominator);
        let remainder = scaled.rem_euclid(denominator);
        // Adding the floor's lowest bit sends an exact half to the even neighbour.
        let rounds_up = remainder + (floor & 1) > denominator - remainder;
        RoundedSteps { floor, rounds_up }
    }

    #[cold]
    fn divide_wide(self, steps: i64) -> RoundedSteps {
        let [numerator, denominator] = self.wide_parts();
        let scaled = numerator * i128::from(steps);
        let floor = scaled.div_euclid(denominator);
        let remainder = scaled - floor * denominator;
        RoundedSteps {
            floor: saturate(floor),
            rounds_up: remainder + (floor & 1) > denominator - remainder,
        }
    }
}

/// Clamps to ±2⁶⁰, which leaves room for further arithmetic in 64 bits.
fn saturate(number: i128) -> i64 {
    number.clamp(-1 << 60, 1 << 60) as i64
}
