//! Operands that are numbers: counts, Ints, Reals, Integers and Rationals.

use std::fmt::{self, Formatter};
use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use pest::Parser;

use crate::label::Labels;
use crate::operand::{Operand, Plain};
use crate::tokens::{Grammar, Read, Rule, Token, Tokens};
use crate::{MAX_COUNT, MAX_DIGITS};

/// Selector thunks and indirections have arities from here up to -1.
const MIN_ARITY: i64 = -4;
const INT: &str = "a 32-bit Int";

/// An Integer literal. Zero is not negative, and has no limbs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BigInteger {
    pub negative: bool,
    /// The magnitude, least significant limb first. The last one is not zero.
    pub limbs: Box<[u32]>,
}

impl BigInteger {
    fn new(negative: bool, magnitude: &BigUint) -> Self {
        Self { negative: negative && !magnitude.is_zero(), limbs: magnitude.to_u32_digits().into() }
    }

    fn magnitude(&self) -> BigUint {
        BigUint::from_slice(&self.limbs)
    }

    fn sign(&self) -> &'static str {
        if self.negative { "-" } else { "" }
    }

    /// The value, if it fits an Int.
    pub fn to_i32(&self) -> Option<i32> {
        let magnitude = self.magnitude().to_i64()?;
        i32::try_from(if self.negative { -magnitude } else { magnitude }).ok()
    }
}

/// A Rational literal, in lowest terms. The denominator is positive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rational {
    pub numerator: BigInteger,
    pub denominator: BigInteger,
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

/// The sign, digits and radix of a whole number.
fn split_whole<'a>(token: Token<'a>, what: &str) -> Read<(bool, &'a str, u32)> {
    let (negative, unsigned) = split_sign(token.text);
    let (digits, radix) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (unsigned, 10),
    };
    let valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    if valid { Ok((negative, digits, radix)) } else { Err(token.expected(what)) }
}

fn bounded(tokens: &mut Tokens, what: &str, range: RangeInclusive<i64>) -> Read<i64> {
    let token = tokens.take(Rule::word, what)?;
    let (negative, digits, radix) = split_whole(token, what)?;
    let value = i64::from_str_radix(digits, radix).ok().map(|value| if negative { -value } else { value });
    value.filter(|value| range.contains(value)).ok_or_else(|| {
        token.fault(format!(
            "{} does not fit {what}, which is from {} to {}",
            token.quoted(),
            range.start(),
            range.end()
        ))
    })
}

fn big(token: Token, digits: &str, radix: u32) -> Read<BigUint> {
    let value = (digits.len() <= MAX_DIGITS).then(|| BigUint::parse_bytes(digits.as_bytes(), radix)).flatten();
    value.ok_or_else(|| token.fault(format!("a literal may have at most {MAX_DIGITS} digits")))
}

/// The digits before the point, those after it, and the exponent. The last two may be empty.
fn split_decimal<'a>(token: Token<'a>, what: &str) -> Read<[&'a str; 3]> {
    let parts = Grammar::parse(Rule::decimal, split_sign(token.text).1).map_err(|_| token.expected(what))?.flatten();
    let part = |rule| parts.clone().find(|part| part.as_rule() == rule).map_or("", |part| part.as_str());
    Ok([Rule::whole, Rule::fraction, Rule::exponent].map(part))
}

fn power_of_ten(exponent: u64) -> BigUint {
    num_traits::Pow::pow(BigUint::from(10u8), exponent)
}

/// An Int of the Clean source. One that does not fit is noted in [`Tokens::wide_int`], and read as zero.
pub(crate) struct Literal;

impl Operand<i32> for Literal {
    fn read(tokens: &mut Tokens) -> Read<i32> {
        let token = tokens.peek();
        <Plain as Operand<i32>>::read(tokens).or_else(|fault| {
            split_whole(token, INT).map_err(|_| fault)?;
            tokens.wide_int = Some(token.text.into());
            Ok(0)
        })
    }

    fn print(value: &i32, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        Plain::print(value, labels, f)
    }
}

/// A count, a size or a stack offset.
impl Operand<u32> for Plain {
    fn read(tokens: &mut Tokens) -> Read<u32> {
        bounded(tokens, "a count or offset", 0..=MAX_COUNT.into()).map(|count| count as u32)
    }

    fn print(count: &u32, _: &Labels, f: &mut Formatter) -> fmt::Result {
        write!(f, " {count}")
    }
}

/// An Int, written as a signed or an unsigned word.
impl Operand<i32> for Plain {
    fn read(tokens: &mut Tokens) -> Read<i32> {
        bounded(tokens, INT, i32::MIN.into()..=u32::MAX.into()).map(|word| word as i32)
    }

    fn print(value: &i32, _: &Labels, f: &mut Formatter) -> fmt::Result {
        write!(f, " {value}")
    }
}

/// The arity of a thunk, which is negative for selectors and indirections.
pub(crate) struct Arity;

impl Operand<i32> for Arity {
    fn read(tokens: &mut Tokens) -> Read<i32> {
        bounded(tokens, "an arity", MIN_ARITY..=MAX_COUNT.into()).map(|arity| arity as i32)
    }

    fn print(arity: &i32, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        Plain::print(arity, labels, f)
    }
}

/// A Real: decimal, or a whole number in hexadecimal. One that is too large is infinite.
impl Operand<f64> for Plain {
    fn read(tokens: &mut Tokens) -> Read<f64> {
        const WHAT: &str = "a Real";
        let token = tokens.take(Rule::word, WHAT)?;
        let value = if let Ok((negative, digits, radix @ 16)) = split_whole(token, WHAT) {
            big(token, digits, radix)?.to_f64().map(|value| if negative { -value } else { value })
        } else {
            split_decimal(token, WHAT)?;
            token.text.parse().ok()
        };
        value.ok_or_else(|| token.expected(WHAT))
    }

    fn print(value: &f64, _: &Labels, f: &mut Formatter) -> fmt::Result {
        match *value {
            f64::INFINITY => f.write_str(" 1.0E9999"),
            f64::NEG_INFINITY => f.write_str(" -1.0E9999"),
            finite => write!(f, " {finite:?}"),
        }
    }
}

impl Operand<BigInteger> for Plain {
    fn read(tokens: &mut Tokens) -> Read<BigInteger> {
        const WHAT: &str = "an Integer";
        let token = tokens.take(Rule::word, WHAT)?;
        let (negative, digits, radix) = split_whole(token, WHAT)?;
        Ok(BigInteger::new(negative, &big(token, digits, radix)?))
    }

    fn print(value: &BigInteger, _: &Labels, f: &mut Formatter) -> fmt::Result {
        write!(f, " {}{}", value.sign(), value.magnitude())
    }
}

impl Operand<Box<Rational>> for Plain {
    fn read(tokens: &mut Tokens) -> Read<Box<Rational>> {
        const WHAT: &str = "a Rational";
        let token = tokens.take(Rule::word, WHAT)?;
        let [whole, fraction, exponent] = split_decimal(token, WHAT)?;
        let digits = big(token, &[whole, fraction].concat(), 10)?;
        let exponent = if exponent.is_empty() { Some(0) } else { exponent.parse::<i32>().ok() };
        let scale = exponent
            .map(|exponent| i64::from(exponent) - fraction.len() as i64)
            .filter(|scale| scale.unsigned_abs() <= MAX_DIGITS as u64)
            .ok_or_else(|| token.fault(format!("a Rational's exponent may be at most {MAX_DIGITS} from zero")))?;

        let numerator = digits * power_of_ten(scale.max(0).unsigned_abs());
        let denominator = power_of_ten(scale.min(0).unsigned_abs());
        let common = numerator.gcd(&denominator);
        Ok(Box::new(Rational {
            numerator: BigInteger::new(split_sign(token.text).0, &(numerator / &common)),
            denominator: BigInteger::new(false, &(denominator / &common)),
        }))
    }

    fn print(value: &Box<Rational>, _: &Labels, f: &mut Formatter) -> fmt::Result {
        // The denominator has no factors but twos and fives, and fewer of each than it has bits.
        let denominator = value.denominator.magnitude();
        let places = denominator.bits();
        let scaled = (value.numerator.magnitude() * power_of_ten(places) / denominator).to_string();
        let digits = &scaled[..scaled.trim_end_matches('0').len().max(1)];
        write!(f, " {}{digits}E{}", value.numerator.sign(), (scaled.len() - digits.len()) as i64 - places as i64)
    }
}
