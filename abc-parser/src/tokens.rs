//! Splits a line into tokens, and hands them to the operand readers one by one.

use std::ops::Range;

use pest::Parser;
use pest::iterators::Pairs;

use crate::label::Labels;

#[derive(pest_derive::Parser)]
#[grammar = "line.pest"]
pub(crate) struct Grammar;

/// What is wrong with a line. The span counts bytes of the decoded text.
#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

pub(crate) type Read<T> = Result<T, Box<Fault>>;

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub rule: Rule,
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn fault(self, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { span: self.start..self.start + self.text.len(), message: message.into(), help: None })
    }

    pub fn expected(self, what: &str) -> Box<Fault> {
        match self.rule {
            Rule::EOI | Rule::comment => self.fault(format!("expected {what}, found the end of the line")),
            _ => self.fault(format!("expected {what}, found {}", self.quoted())),
        }
    }

    /// The token as a message shows it.
    pub fn quoted(self) -> String {
        const SHOWN: usize = 40;
        let shown = self.text.chars().take(SHOWN);
        let shown: String =
            shown.map(|c| if c.is_control() { c.escape_debug().collect() } else { c.to_string() }).collect();
        let ellipsis = if self.text.chars().nth(SHOWN).is_some() { "..." } else { "" };
        format!("`{shown}{ellipsis}`")
    }
}

/// The unread tokens of a line, and what reading them depends on.
pub(crate) struct Tokens<'a> {
    next: Token<'a>,
    rest: Pairs<'a, Rule>,
    pub labels: &'a mut Labels,
    pub is_64_bit: bool,
    /// An Int literal of the line that does not fit 32 bits.
    pub wide_int: Option<Box<str>>,
}

impl<'a> Tokens<'a> {
    pub fn new(line: &'a str, labels: &'a mut Labels, is_64_bit: bool) -> Read<Self> {
        let mut matched = Grammar::parse(Rule::line, line).map_err(|error| unclosed_literal(line, &error))?;
        let rest = matched.next().expect("a match is one line").into_inner();
        let mut tokens =
            Self { next: Token { rule: Rule::EOI, text: "", start: 0 }, rest, labels, is_64_bit, wide_int: None };
        tokens.advance();
        Ok(tokens)
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    /// Takes the next token. The end of the line is a token that never runs out.
    pub fn advance(&mut self) -> Token<'a> {
        let taken = self.next;
        if let Some(pair) = self.rest.next() {
            let span = pair.as_span();
            self.next = Token { rule: pair.as_rule(), text: span.as_str(), start: span.start() };
        }
        taken
    }

    pub fn at(&self, rule: Rule) -> bool {
        self.next.rule == rule
    }

    pub fn at_end(&self) -> bool {
        self.at(Rule::EOI) || self.at(Rule::comment)
    }

    /// Takes the next token, which must match `rule`. `what` names it in the error.
    pub fn take(&mut self, rule: Rule, what: &str) -> Read<Token<'a>> {
        if self.at(rule) { Ok(self.advance()) } else { Err(self.next.expected(what)) }
    }

    /// Takes a word and converts it.
    pub fn convert<T>(&mut self, what: &str, convert: impl FnOnce(&str) -> Option<T>) -> Read<T> {
        let token = self.take(Rule::word, what)?;
        convert(token.text).ok_or_else(|| token.expected(what))
    }

    /// Reads values for as long as words follow.
    pub fn each_word<T>(&mut self, mut read: impl FnMut(&mut Self) -> Read<T>) -> Read<Box<[T]>> {
        std::iter::from_fn(|| self.at(Rule::word).then(|| read(self))).collect()
    }
}

/// Any text is a word unless it starts with a quote, so the grammar refuses only a malformed literal.
fn unclosed_literal(line: &str, error: &pest::error::Error<Rule>) -> Box<Fault> {
    let (pest::error::InputLocation::Pos(start) | pest::error::InputLocation::Span((start, _))) = error.location;
    let message = if line[start..].starts_with('\'') {
        "expected one character between single quotes"
    } else {
        "this string has no closing quote"
    };
    Box::new(Fault { span: start..line.len(), message: message.into(), help: None })
}
