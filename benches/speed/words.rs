//! Seeded text with the statistics that matter to an index: word frequencies that follow Zipf's law,
//! compound names, and hashes that never repeat.

use std::fmt::Write;

use fastrand::Rng;

const COMMON: &str = "the to a of and in is it for test file error that with this not use let fn return";
const VOCABULARY: usize = 100_000;

pub struct Words {
    pub rng: Rng,
    vocabulary: Vec<String>,
}

impl Words {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut vocabulary: Vec<String> = COMMON.split(' ').map(str::to_owned).collect();
        vocabulary.resize_with(VOCABULARY, || (0..rng.usize(4..10)).map(|_| rng.lowercase()).collect());
        Self { rng, vocabulary }
    }

    /// About `median`, with a long tail.
    pub fn size(&mut self, median: usize) -> usize {
        let normal: f64 = (0..12).map(|_| self.rng.f64()).sum::<f64>() - 6.0;
        1 + (median as f64 * normal.exp()) as usize
    }

    pub fn prose(&mut self, median_words: usize) -> String {
        let ranks: Vec<usize> = (0..self.size(median_words)).map(|_| self.rank()).collect();
        ranks.iter().map(|rank| self.vocabulary[*rank].as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn path(&mut self) -> String {
        format!("src/{}.rs", self.name())
    }

    /// Lines of code and of logs.
    pub fn output(&mut self, median_bytes: usize) -> Result<String, std::fmt::Error> {
        let (mut text, size) = (String::new(), self.size(median_bytes));
        while text.len() < size {
            match self.rng.u8(..12) {
                0 => writeln!(text, "INFO {} id={:08x}", self.prose(4), self.rng.u32(..)),
                1..3 => writeln!(text, "{}:{}: {}", self.path(), self.rng.u16(..900), self.prose(3)),
                3..5 => writeln!(text, "    // {}", self.prose(5)),
                _ => writeln!(text, "    let {} = {}(\"{}\")?;", self.name(), self.name(), self.prose(1)),
            }?;
        }
        Ok(text)
    }

    /// A rank always gives the same name, so that names repeat as words do.
    fn name(&mut self) -> String {
        let rank = self.rank();
        let [first, second] = [rank, rank * 7_919 % 997].map(|rank| &self.vocabulary[rank]);
        match rank % 3 {
            0 => first.clone(),
            1 => format!("{first}_{second}"),
            _ => format!("{first}{}{}", second[..1].to_uppercase(), &second[1..]),
        }
    }

    fn rank(&mut self) -> usize {
        (VOCABULARY as f64).powf(self.rng.f64()) as usize - 1
    }
}
