use std::collections::VecDeque;

/// The newest `LIMIT` items, and a count of the others.
#[derive(Debug)]
pub(super) struct Latest<T, const LIMIT: usize> {
    pub items: VecDeque<T>,
    pub dropped: usize,
}

impl<T, const LIMIT: usize> Default for Latest<T, LIMIT> {
    fn default() -> Self {
        Self { items: VecDeque::new(), dropped: 0 }
    }
}

impl<T, const LIMIT: usize> Latest<T, LIMIT> {
    pub fn push(&mut self, item: T) {
        if self.items.len() == LIMIT {
            self.items.pop_front();
            self.dropped += 1;
        }
        self.items.push_back(item);
    }
}
