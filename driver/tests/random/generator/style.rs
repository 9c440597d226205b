//! What a program is fond of. Each leaves some features out and is full of others, so that rare pairs meet often.

use super::site::Site;

#[derive(Clone, Copy)]
pub enum Feature {
    Cycles,
    Denotations,
    Foreign,
    Guards,
    Loops,
    Peeks,
    Streams,
    Strings,
    Thunks,
    Uniqueness,
}

const FEATURES: usize = Feature::Uniqueness as usize + 1;
const LEFT_OUT: usize = 0;
const USUAL: usize = 1;
const FAVOURED: usize = 6;

pub struct Style([usize; FEATURES]);

impl Style {
    pub fn new(site: &mut Site) -> Self {
        Style([(); FEATURES].map(|()| site.weigh(&[(2, LEFT_OUT), (3, USUAL), (2, FAVOURED)])))
    }

    /// For [`Site::weigh`].
    pub fn weight(&self, feature: Feature) -> usize {
        self.0[feature as usize]
    }

    /// Usually true in one of so many cases.
    pub fn wants(&self, site: &mut Site, feature: Feature, cases: usize) -> bool {
        site.below(cases) < self.weight(feature)
    }
}
