//! The heap profile: censuses become live bytes by kind of node, and by holder at the peak.
//!
//! Its clock is the number of bytes allocated, which the censuses themselves do not disturb.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::file::{Census, Shape};
use super::names::Names;

/// The kinds that were ever largest get a band of their own, and the rest share one.
pub const MOST_BANDS: usize = 9;
pub const OTHERS: &str = "(others)";
/// Nor is a kind or a holder shown that never has this fraction of the largest.
const LEAST_FRACTION: u64 = 1000;
const MOST_HOLDERS: usize = 8;
/// The table shows the heap after each of so many equal parts of the run.
const PARTS: u64 = 4;

#[derive(Default)]
pub struct Heap {
    /// Their names, largest first.
    pub bands: Vec<String>,
    /// In the order of time.
    pub moments: Vec<Moment>,
    pub peak: Moment,
    /// At the peak, largest first.
    holders: Vec<Holder>,
}

#[derive(Clone, Default)]
pub struct Moment {
    pub allocated: u64,
    /// For each band.
    pub bytes: Vec<u64>,
    nodes: Vec<u64>,
    stack_bytes: u64,
}

impl Moment {
    pub fn live(&self) -> u64 {
        self.bytes.iter().sum()
    }
}

struct Holder {
    name: String,
    bytes: u64,
    largest_kind: String,
}

type Kinds = HashMap<Shape, String>;

impl Heap {
    pub fn of(censuses: &[Census], names: &Names) -> Result<Self> {
        let Some(peak) = censuses.iter().rfind(|census| census.rows.iter().any(|row| row.holder.is_some())) else {
            return Ok(Self::default());
        };
        let mut kinds = Kinds::new();
        for row in censuses.iter().flat_map(|census| &census.rows) {
            if let Entry::Vacant(entry) = kinds.entry(row.shape) {
                entry.insert(names.node(row.shape)?);
            }
        }
        let bands = bands(censuses, &kinds);
        let moment = |census: &Census| {
            let (mut bytes, mut nodes) = (vec![0; bands.len()], vec![0; bands.len()]);
            for row in &census.rows {
                let band = bands.iter().position(|band| *band == kinds[&row.shape]).unwrap_or(bands.len() - 1);
                bytes[band] += u64::from(row.bytes);
                nodes[band] += u64::from(row.nodes);
            }
            Moment { allocated: census.allocated, bytes, nodes, stack_bytes: census.stack_bytes.into() }
        };
        let (moments, holders) = (censuses.iter().map(moment).collect(), holders(peak, &kinds, names)?);
        Ok(Self { moments, peak: moment(peak), holders, bands })
    }

    /// Up to the last census.
    pub fn allocated(&self) -> u64 {
        self.moments.iter().map(|moment| moment.allocated).max().unwrap_or_default()
    }

    pub fn largest_holder(&self) -> Option<&str> {
        self.holders.first().map(|holder| holder.name.as_str())
    }

    pub fn table(&self, program: &str) -> String {
        if self.moments.is_empty() {
            return format!("Heap profile of {program}: no collection found live data, so there is no chart.\n");
        }
        let peak = &self.peak;
        let percent = |bytes: u64| format!("{:.1}%", 100.0 * bytes as f64 / peak.live().max(1) as f64);
        let mut text = format!(
            "Heap profile of {program}: {} censuses while it allocated {}.\n\
             The peak came after {}, with {} live and {} of stack.\n\n",
            self.moments.len(),
            amount(self.allocated()),
            amount(peak.allocated),
            amount(peak.live()),
            amount(peak.stack_bytes)
        );
        let nearest = |part| {
            let time = self.allocated() / PARTS * part;
            self.moments.iter().min_by_key(|moment| moment.allocated.abs_diff(time))
        };
        let columns = Vec::from_iter((1..=PARTS).filter_map(nearest));
        let headings =
            String::from_iter((1..=PARTS).map(|part| format!("{:>10}", format!("at {}%", 100 * part / PARTS))));
        text += &format!("{:>9}{:>8}{:>10}{headings}  node\n", "at peak", "share", "nodes");
        for (band, name) in self.bands.iter().enumerate() {
            let (bytes, nodes) = (peak.bytes[band], peak.nodes[band]);
            let over_time =
                String::from_iter(columns.iter().map(|moment| format!("{:>10}", amount(moment.bytes[band]))));
            text += &format!("{:>9}{:>8}{nodes:>10}{over_time}  {name}\n", amount(bytes), percent(bytes));
        }
        text += &format!("\n{:>9}{:>8}  held by\n", "at peak", "share");
        for Holder { name, bytes, largest_kind } in &self.holders {
            text += &format!("{:>9}{:>8}  {name} (most: {largest_kind})\n", amount(*bytes), percent(*bytes));
        }
        text
    }
}

/// The names, by the sums of their bytes.
fn largest_first<Name: Ord>(parts: impl Iterator<Item = (Name, u64)>) -> Vec<(Name, u64)> {
    let mut sums = BTreeMap::new();
    parts.for_each(|(name, bytes)| *sums.entry(name).or_default() += bytes);
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(_, bytes)| Reverse(bytes));
    sums
}

fn bands(censuses: &[Census], kinds: &Kinds) -> Vec<String> {
    let mut greatest: BTreeMap<&String, u64> = BTreeMap::new();
    for census in censuses {
        for (kind, bytes) in largest_first(census.rows.iter().map(|row| (&kinds[&row.shape], row.bytes.into()))) {
            greatest.entry(kind).and_modify(|most| *most = bytes.max(*most)).or_insert(bytes);
        }
    }
    let kinds = largest_first(greatest.into_iter());
    let shown = kinds.iter().take(MOST_BANDS).take_while(|(_, bytes)| bytes * LEAST_FRACTION >= kinds[0].1);
    let mut bands = Vec::from_iter(shown.map(|&(kind, _)| kind.clone()));
    bands.extend((bands.len() < kinds.len()).then(|| OTHERS.into()));
    bands
}

fn holders(peak: &Census, kinds: &Kinds, names: &Names) -> Result<Vec<Holder>> {
    let mut parts: BTreeMap<String, Vec<(&String, u64)>> = BTreeMap::new();
    for row in &peak.rows {
        let Some(holder) = row.holder else { continue };
        parts.entry(names.holder(holder)?).or_default().push((&kinds[&row.shape], row.bytes.into()));
    }
    let holder = |(name, parts): (String, Vec<_>)| {
        let parts: Vec<(&String, u64)> = largest_first(parts.into_iter());
        Holder { name, bytes: parts.iter().map(|part| part.1).sum(), largest_kind: parts[0].0.clone() }
    };
    let mut holders = Vec::from_iter(parts.into_iter().map(holder));
    holders.sort_by_key(|holder| Reverse(holder.bytes));
    let largest = holders.first().map_or(0, |holder| holder.bytes);
    holders.retain(|holder| holder.bytes * LEAST_FRACTION >= largest);
    holders.truncate(MOST_HOLDERS);
    Ok(holders)
}

/// With the units of `-h`, in which a KB is 1024 bytes.
pub fn amount(bytes: u64) -> String {
    let units = [("TB", 1u64 << 40), ("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)];
    match units.into_iter().find(|&(_, unit)| bytes >= unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}
