//! The dependencies between cards. Nothing here recurses, so a chain may be of any length.

use rustc_hash::FxHashSet;

use super::Task;

#[derive(Debug, Default)]
pub struct Graph {
    edges: Vec<Vec<usize>>,
    /// Cards share a component if each depends on the other. A dependency never has a lower one than its dependent.
    component: Vec<usize>,
}

impl Graph {
    pub(super) fn new(tasks: &[Task]) -> Self {
        Self::of_edges(tasks.iter().map(|task| task.depends_on.iter().flatten().copied().collect()).collect())
    }

    /// Kosaraju's algorithm.
    fn of_edges(edges: Vec<Vec<usize>>) -> Self {
        let (mut finished, mut is_seen) = (Vec::with_capacity(edges.len()), vec![false; edges.len()]);
        let (mut open, mut dependents) = (Vec::new(), vec![Vec::new(); edges.len()]);
        for root in 0..edges.len() {
            edges[root].iter().for_each(|&to| dependents[to].push(root));
            open.extend((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, edges[root].iter())));
            while let Some((at, rest)) = open.last_mut() {
                match rest.find(|&&to| !std::mem::replace(&mut is_seen[to], true)) {
                    Some(&to) => open.push((to, edges[to].iter())),
                    None => {
                        finished.push(*at);
                        open.pop();
                    }
                }
            }
        }
        let (mut component, mut pending) = (vec![usize::MAX; edges.len()], Vec::new());
        for (number, &root) in finished.iter().rev().enumerate() {
            pending.push(root);
            while let Some(at) = pending.pop() {
                if component[at] == usize::MAX {
                    component[at] = number;
                    pending.extend(&dependents[at]);
                }
            }
        }
        Self { edges, component }
    }

    /// The number of the cycle that the dependency of `from` on `to` is part of.
    pub fn cycle(&self, from: usize, to: usize) -> Option<usize> {
        (self.component[from] == self.component[to]).then_some(self.component[from])
    }

    /// Those of `targets` that `from` depends on, directly or through others.
    pub fn reached(&self, from: usize, targets: &[usize]) -> FxHashSet<usize> {
        let furthest = targets.iter().map(|&target| self.component[target]).max();
        let (mut seen, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(at) = pending.pop() {
            pending
                .extend(self.edges[at].iter().filter(|&&to| Some(self.component[to]) <= furthest && seen.insert(to)));
        }
        targets.iter().copied().filter(|target| seen.contains(target)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_chain_has_a_cycle_only_where_it_closes() {
        const LAST: usize = 200_000;
        let graph = Graph::of_edges((0..=LAST).map(|at| vec![if at == LAST { LAST - 2 } else { at + 1 }]).collect());
        assert_eq!((0..LAST).filter(|&at| graph.cycle(at, at + 1).is_some()).count(), 2);
        assert_eq!(Vec::from_iter(graph.reached(5, &[4, LAST])), [LAST]);
    }
}
