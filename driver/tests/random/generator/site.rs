//! The source of random choices. Each part of a program has its own, so pruning one part leaves the others as they are.

/// A place in a program, which decides what goes there.
pub struct Site {
    pub id: u64,
    state: u64,
    /// Roughly how many expressions may still go here.
    pub budget: u32,
}

/// The output function of SplitMix64.
fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Site {
    pub fn new(seed: u64, budget: u32) -> Self {
        let id = scramble(!seed);
        Site { id, state: id, budget }
    }

    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.state)
    }

    /// One of so many parts, which share the budget.
    pub fn part(&mut self, parts: usize) -> Site {
        Site::new(self.bits(), self.budget.saturating_sub(1) / parts.max(1) as u32)
    }

    /// A part with a budget of its own, which is smaller than ours.
    pub fn small(&mut self) -> Site {
        Site::new(self.bits(), (self.budget / 4).min(3))
    }

    /// A part with this budget, or with ours if that is less.
    pub fn within(&mut self, budget: u32) -> Site {
        Site::new(self.bits(), self.budget.saturating_sub(1).min(budget))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Picks by weight.
    pub fn weigh<T: Clone>(&mut self, choices: &[(usize, T)]) -> T {
        let mut left = self.below(choices.iter().map(|choice| choice.0).sum());
        let passes = |choice: &&(usize, T)| left.checked_sub(choice.0).map(|rest| left = rest).is_some();
        choices.iter().skip_while(passes).map(|choice| choice.1.clone()).next().unwrap()
    }

    /// Picks so that the choice stays the same when other candidates go.
    pub fn favourite<T>(&mut self, candidates: impl Iterator<Item = T>, id: impl Fn(&T) -> u64) -> Option<T> {
        let salt = self.bits();
        candidates.max_by_key(|candidate| scramble(id(candidate) ^ salt))
    }

    /// How many arguments or fields: mostly a few, at times more than there are registers.
    pub fn width(&mut self) -> usize {
        let most = self.weigh(&[(12, 3), (5, 7), (1, 26)]);
        self.below(most) + 1
    }

    pub fn int(&mut self) -> i32 {
        let power = 1i32 << self.below(32);
        match self.below(8) {
            0..3 => self.below(12) as i32 - 3,
            3 => self.pick(&[i32::MIN, i32::MIN + 1, i32::MAX, i32::MAX - 1, -1, 0, 31, 32, 33, 255, 256]),
            4 => power.wrapping_add(self.below(3) as i32 - 1),
            5 => power.wrapping_mul(self.below(512) as i32 - 256),
            6 => self.below(10_000) as i32 - 5000,
            _ => self.bits() as i32,
        }
    }

    /// A number so near to zero that others often equal it.
    pub fn tiny(&mut self) -> i32 {
        self.pick(&[-2, -1, 0, 0, 0, 1, 1, 2, 3])
    }

    /// A letter or digit.
    pub fn character(&mut self) -> char {
        self.pick(b"abcxyzAZ019").into()
    }

    /// A literal.
    pub fn real(&mut self) -> String {
        const EDGES: &str = "0.0 -0.0 1.0 -1.0 2.0 0.5 -0.5 1.5 2.5 0.1 3.0 1.0E9999 -1.0E9999 1.0E308 4.9E-324 \
                             2147483647.5 2147483648.0 -2147483648.5 -2147483649.0 9007199254740993.0";
        match self.one_in(2) {
            true => self.pick(&EDGES.split_whitespace().collect::<Vec<_>>()).into(),
            false => format!("{:.3}", f64::from(self.int()) / self.pick(&[1.0, 8.0, 7.0])),
        }
    }
}
