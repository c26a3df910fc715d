//! Made-up prose, in words whose frequencies fall off as real ones do.

const MADE_UP: usize = 20_000;

pub struct Words {
    /// The most common first.
    pub all: Vec<String>,
    random: fastrand::Rng,
}

impl Words {
    pub fn beginning_with(common: &[&str]) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let made_up =
            (0..MADE_UP).map(|length| String::from_iter((0..4 + length % 7).map(|_| random.lowercase())));
        Self { all: common.iter().map(|word| (*word).to_owned()).chain(made_up).collect(), random }
    }

    pub fn prose(&mut self, count: usize) -> String {
        let Self { all, random } = self;
        Vec::from_iter((0..count).map(|_| &*all[(all.len() as f64).powf(random.f64()) as usize - 1]))
            .join(" ")
    }
}

impl Default for Words {
    fn default() -> Self {
        Self::beginning_with(&["the", "error", "test"])
    }
}
