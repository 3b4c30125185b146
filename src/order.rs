//! One sort for every type. The standard ones are compiled anew for each key, at 5 kB a time in the worker.

use std::cmp::Ordering;

pub trait Order<T> {
    /// A stable sort that computes each key once.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for Vec<T> {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            let mut items: Vec<Option<T>> = self.drain(..).map(Some).collect();
            self.extend(
                sorted_indices(keys.len(), &|a, b| keys[a].cmp(&keys[b])).into_iter().filter_map(|at| items[at].take()),
            );
        }
    }
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}
