//! Reading Reals, which a board does without its C library. Rust's own parser says what is right.

use std::iter;

use crate::samples::main_with;
use crate::support::{Sandbox, project};

/// Enough for every digit of any Real, before and after the point.
const WIDTH: usize = 1400;
const PLACES: usize = 1080;

/// Each text, with its value and what is left of it.
const ODD_FORMS: [(&str, Option<f64>, &str); 16] = [
    (" \t+.5E+1x", Some(5.0), "x"),
    ("-0", Some(-0.0), ""),
    ("007.", Some(7.0), ""),
    ("1.2.3", Some(1.2), ".3"),
    ("1e99999999999", Some(f64::INFINITY), ""),
    ("1e-99999999999", Some(0.0), ""),
    ("0e999", Some(0.0), ""),
    ("-Infinity", Some(f64::NEG_INFINITY), ""),
    ("inf,", Some(f64::INFINITY), ","),
    ("NaN", Some(f64::NAN), ""),
    ("0x1.8P1", Some(3.0), ""),
    ("0x1.00000000000008000000001", Some(1.0 + f64::EPSILON), ""),
    ("0x.8p-1073", Some(5e-324), ""),
    ("0x0p9999", Some(0.0), ""),
    ("x", None, "x"),
    ("-.x", None, "x"),
];

/// The digits of the tie between this Real and the next, of which `PLACES + 1` lie after the point.
fn tie_above(real: f64) -> Vec<u8> {
    let digits = |real: f64| format!("{real:0WIDTH$.PLACES$}").replace('.', "").into_bytes();
    let mut carry = 0;
    let five_times_sum = |(low, high): (u8, u8)| {
        let sum = carry + 5 * (low - b'0' + high - b'0');
        carry = sum / 10;
        b'0' + sum % 10
    };
    let mut tie: Vec<_> = iter::zip(digits(real), digits(real.next_up())).rev().map(five_times_sum).collect();
    tie.reverse();
    tie
}

/// That tie, and a number just above and just below it.
fn around_tie(real: f64) -> [String; 3] {
    let text = |digits: &[u8], more: &str| {
        let digits = str::from_utf8(digits).unwrap().trim_start_matches('0');
        format!("{digits}.{more}e-{}", PLACES + 1)
    };
    let tie = tie_above(real);
    let last = tie.iter().rposition(|&digit| digit != b'0').unwrap();
    let mut below = tie.clone();
    below[last] -= 1;
    below[last + 1..].fill(b'9');
    [text(&tie, ""), text(&tie, "0000000001"), text(&below, "9999999999")]
}

/// Numbers at and next to the first two ties above 1, with so many digits more, and their values.
fn around_hexadecimal_ties(digits: usize) -> [(String, f64); 5] {
    let (zeros, fifteens) = ("0".repeat(digits), "f".repeat(digits));
    [
        (format!("0x1.00000000000008{zeros}"), 1.0),
        (format!("0x1.00000000000008{zeros}1"), 1.0 + f64::EPSILON),
        (format!("0x{zeros}100000000000008{zeros}1p-{}", 4 * (digits + 15)), 1.0 + f64::EPSILON),
        (format!("0x1.00000000000017{fifteens}"), 1.0 + f64::EPSILON),
        (format!("0x1.00000000000018{zeros}"), 1.0 + 2.0 * f64::EPSILON),
    ]
}

#[test]
fn a_real_is_read_to_its_last_bit() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut any_real = || f64::from_bits(random.u64(..f64::MAX.to_bits()));
    let edges =
        [0.0, 5e-324, f64::MIN_POSITIVE.next_down(), f64::MIN_POSITIVE, 1.0, 2f64.powi(53), f64::MAX.next_down()];
    let mut texts: Vec<_> = edges.into_iter().chain((0..20).map(|_| any_real())).flat_map(around_tie).collect();
    texts.extend((0..200).map(|digits| format!("{:.*e}", digits % 25, any_real())));
    texts.extend(["1.7976931348623158e308", "1.7976931348623159e308", "0.000123", "1e23"].map(String::from));
    let long_hexadecimals = Vec::from_iter([0, 5, 300, 700, 1000].into_iter().flat_map(around_hexadecimal_ties));
    let cases = texts.iter().map(|text| (text.as_str(), text.parse().ok(), "")).chain(ODD_FORMS);
    let cases = cases.chain(long_hexadecimals.iter().map(|(text, value)| (text.as_str(), Some(*value), "")));
    let input: String = cases.clone().map(|(text, ..)| format!("{text}\n")).collect();

    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tccall read_reals \":I\""));
    for options in ["", "--board lm3s6965evb"] {
        let mut run = sandbox.tool(&format!("run main.abc -nr {options} --link"));
        let done = run.arg(project("driver/tests/programs/real_bits.c")).write_stdin(&*input).assert().success();
        let mut lines = str::from_utf8(&done.get_output().stdout).unwrap().lines();
        for (text, value, rest) in cases.clone() {
            let bits = value.map_or("-".into(), |value| format!("{:016x}", value.to_bits()));
            assert_eq!(lines.next(), Some(&*format!("{bits}{rest}")), "{text} {options}");
        }
    }
}
